//! Links the clients at a fixed address on Linux. Relocating their table of commands would take a seventh of their
//! time to start. Their stack, heap and libraries are still placed at random, and so is all of the service.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu") && !is_static() {
        for client in ["vibium", "vibe-check"] {
            println!("cargo::rustc-link-arg-bin={client}=-no-pie");
        }
    }
}

fn is_static() -> bool {
    std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}
