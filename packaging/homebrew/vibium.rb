# packaging/build.sh fills in the source archive's address and checksum.
class Vibium < Formula
  desc "Supervised browser service for AI agents and test scripts"
  url "@URL@"
  sha256 "@SHA256@"
  license any_of: ["MIT", "Apache-2.0"]

  depends_on "rust" => :build

  def install
    system "cargo", "install", *std_cargo_args
    system bin/"vibiumd", "man-pages", man1
    man1.install "packaging/vibiumd.1"
    generate_completions_from_executable(bin/"vibium", "completion")
  end

  service do
    # The names that `vibium service` knows, so that it and `brew services` manage one and the same job.
    name macos: "local.vibium", linux: "vibium"
    run opt_bin/"vibiumd"
    keep_alive successful_exit: false
    process_type :interactive
    environment_variables PATH: std_service_path_env
  end

  test do
    assert_match "vibium v#{version}", shell_output("#{bin}/vibium version")
  end
end
