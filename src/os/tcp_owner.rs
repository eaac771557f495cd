//! Who holds the other end of a TCP connection on loopback.

use std::net::{IpAddr, SocketAddr};
use std::process::Command;

/// A program may reach an IPv4 address from a socket of either family.
const SOCKET_TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];
const ESTABLISHED: &str = "01";

/// Whether the kernel lists sockets with their owners in files.
pub fn has_socket_tables() -> bool {
    std::fs::File::open(SOCKET_TABLES[0]).is_ok()
}

/// Whether the kernel says that this user has connected from `client` to `server`. False if it cannot be asked. It blocks.
pub fn is_own_connection(client: SocketAddr, server: SocketAddr) -> bool {
    let uid = nix::unistd::geteuid().as_raw();
    if cfg!(target_os = "macos") {
        let filter = ["-nP", "-Fn", "-a", "-u", &uid.to_string(), "-i", &format!("TCP@{client}")];
        let listed = Command::new("/usr/sbin/lsof")
            .args(filter)
            .output()
            .map(|output| output.stdout)
            .unwrap_or_default();
        return String::from_utf8_lossy(&listed).lines().any(|line| line == format!("n{client}->{server}"));
    }
    let tables = SOCKET_TABLES.map(|table| std::fs::read_to_string(table).unwrap_or_default()).concat();
    owner(&tables, client, server) == Some(uid)
}

/// The uid of the socket that is connected `from` one address `to` another. One that is closing
/// does not count: the kernel lists it as root's, whoever had it.
fn owner(tables: &str, from: SocketAddr, to: SocketAddr) -> Option<u32> {
    tables.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, remote, ESTABLISHED, _, _, _, uid, ..]
            if address(local)? == from && address(remote)? == to =>
        {
            uid.parse().ok()
        }
        _ => None,
    })
}

/// The tables write an address as 32-bit words in the machine's byte order.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let word = |at| u32::from_str_radix(host.get(at..at + 8)?, 16).ok().map(u32::to_ne_bytes);
    let bytes = (0..host.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let ip =
        <[u8; 4]>::try_from(&*bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(&*bytes).map(IpAddr::from));
    Some(SocketAddr::new(ip.ok()?.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loopback(port: u16) -> SocketAddr {
        ([127, 0, 0, 1], port).into()
    }

    #[test]
    #[cfg(target_endian = "little")]
    fn the_owner_is_that_of_the_clients_open_socket() {
        let tables =
            "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid timeout inode
            0: 0100007F:252B 0100007F:0400 01 00000000:00000000 00:00000000 00000000  1000 0 11
            1: 0100007F:0400 0100007F:252B 01 00000000:00000000 00:00000000 00000000  1001 0 12
            2: 0100007F:0401 0100007F:252B 05 00000000:00000000 00:00000000 00000000     0 0 0
            0: 0000000000000000FFFF00000100007F:0402 \
               0000000000000000FFFF00000100007F:252B 01 0:0 0:0 0 1002 0 13";
        let owners = [1024, 1025, 1026, 1027].map(|port| owner(tables, loopback(port), loopback(9515)));
        assert_eq!(owners, [Some(1001), None, Some(1002), None]);
    }
}
