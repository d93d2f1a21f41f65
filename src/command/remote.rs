//! How the user's browser gets to `callscope open`, when that runs on another machine.

use super::host::Host;
use super::wording::shell_word;

pub struct Surroundings {
    /// The start of the address behind a proxy, with `{{port}}` for the port, and whose it is.
    proxy: Option<(String, &'static str)>,
    /// The rest of the `ssh` line.
    ssh_target: Option<String>,
    is_in_job: bool,
}

impl Surroundings {
    pub fn of(host: &dyn Host) -> Self {
        let of_hub = host.variable("JUPYTERHUB_SERVICE_PREFIX").map(|prefix| {
            let start = host.variable("JUPYTERHUB_PUBLIC_URL").unwrap_or(prefix);
            (format!("{}/proxy/{{{{port}}}}", start.trim_end_matches('/')), "JupyterHub")
        });
        // VS Code may itself run behind JupyterHub, and then knows the whole address.
        let proxy = host.variable("VSCODE_PROXY_URI").map(|own| (own, "VS Code")).or(of_hub);
        Self {
            proxy,
            ssh_target: ssh_target(host),
            is_in_job: host.variable("SLURM_JOB_ID").is_some(),
        }
    }

    pub fn has_proxy(&self) -> bool {
        self.proxy.is_some()
    }

    /// No browser is started on such a machine. Other users could read its address among the
    /// arguments of its process.
    pub fn is_shared(&self) -> bool {
        self.has_proxy() || self.ssh_target.is_some() || self.is_in_job
    }

    /// `path` is all of the address that follows the port.
    pub fn advice(&self, port: u16, path: &str) -> Option<String> {
        if let Some((start, owner)) = &self.proxy {
            let start = start.replace("{{port}}", &port.to_string());
            let place = if start.starts_with('/') { ", after the name of its server" } else { "" };
            let needs =
                if *owner == "JupyterHub" { "That needs jupyter-server-proxy.\n" } else { "" };
            let address = format!("{}{path}", start.trim_end_matches('/'));
            return Some(format!(
                "Through {owner}, the address is this{place}:\n  {address}\n{needs}"
            ));
        }
        self.ssh_target.as_ref().map(|target| {
            format!(
                "To open it on your own machine, run this there first:\n  \
                 ssh -L {port}:127.0.0.1:{port} -N {target}\n"
            )
        })
    }
}

/// `SSH_CONNECTION` has the client's address and port, and then the server's. That is this very
/// node, while a cluster's name may lead to any of its login nodes.
fn ssh_target(host: &dyn Host) -> Option<String> {
    let connection = host.variable("SSH_CONNECTION")?;
    let [_, _, server, port] = Vec::from_iter(connection.split_whitespace())[..] else {
        return None;
    };
    let user = host.variable("USER").or_else(|| host.variable("LOGNAME"));
    let user = user.map(|user| format!("{user}@")).unwrap_or_default();
    let word = |node: &str| shell_word(&format!("{user}{node}"));
    // A job inherits the connection of the login node that started it.
    Some(match (host.variable("SLURMD_NODENAME"), port) {
        (Some(node), _) if server.contains(':') => {
            format!("-J {} {}", word(&format!("[{server}]:{port}")), word(&node))
        }
        (Some(node), _) => format!("-J {} {}", word(&format!("{server}:{port}")), word(&node)),
        (None, "22") => word(server),
        (None, _) => format!("-p {} {}", shell_word(port), word(server)),
    })
}
