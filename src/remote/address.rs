//! `[USER@]HOST:PATH`, as scp reads it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// `[USER@]HOST`. It cannot be taken for an option, and has no letter that is special to the shell which runs a
/// `ProxyCommand`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Host(String);

impl TryFrom<String> for Host {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (user, machine) = match text.rsplit_once('@') {
            Some((user, machine)) => (Some(user), machine),
            None => (None, text.as_str()),
        };
        let is_machine = match machine
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(ipv6) => is_name(ipv6, ".:%"),
            None => is_name(machine, "._-+"),
        };
        if !is_machine || !user.is_none_or(|user| is_name(user, "._-+@")) {
            return Err(Error::new(format!("{text:?} is no valid name of a host")));
        }
        Ok(Self(text))
    }
}

fn is_name(text: &str, punctuation: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || punctuation.contains(letter);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(is_allowed)
}

impl Host {
    /// As ssh takes it, without the brackets of an IPv6 address.
    pub fn destination(&self) -> String {
        self.0.replace(['[', ']'], "")
    }

    /// `HOST:PATH`.
    pub fn spell(&self, path: &Path) -> PathBuf {
        let mut text = std::ffi::OsString::from(format!("{self}:"));
        text.push(path);
        text.into()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// A path, and the machine that it is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// `None` for this machine.
    pub host: Option<Host>,
    pub path: PathBuf,
}

impl Address {
    /// A local file of that spelling wins.
    pub fn parse(text: &Path) -> Result<Self> {
        let local = Self {
            host: None,
            path: text.to_owned(),
        };
        let lossy = text.to_string_lossy();
        let Some((host, path)) = split_at_colon(&lossy) else {
            return Ok(local);
        };
        let is_here = |name: &Path| name.symlink_metadata().is_ok();
        let first_name = lossy.split('/').next().unwrap_or_default();
        if is_here(text) || is_here(Path::new(first_name)) {
            return Ok(local);
        }
        let host = Host::try_from(host.to_owned()).map_err(|error| {
            Error::in_file(
                text,
                format!("there is no such file, and {}", error.cause()),
            )
        })?;
        if text.to_str().is_none() {
            return Err(Error::in_file(
                text,
                "a path on another host must be valid UTF-8",
            ));
        }
        let path = if path.is_empty() { "." } else { path };
        Ok(Self {
            host: Some(host),
            path: path.into(),
        })
    }
}

/// At the first colon outside brackets, unless a slash precedes it.
fn split_at_colon(text: &str) -> Option<(&str, &str)> {
    let mut is_in_brackets = false;
    for (position, letter) in text.char_indices() {
        match letter {
            '[' => is_in_brackets = true,
            ']' => is_in_brackets = false,
            ':' if !is_in_brackets => {
                let is_drive = cfg!(windows) && position == 1;
                if position == 0 || is_drive {
                    return None;
                }
                return Some((&text[..position], &text[position + 1..]));
            }
            _ if std::path::is_separator(letter) => return None,
            _ => {}
        }
    }
    None
}

/// The one host that all the paths are on, and the paths there.
pub fn split_host(texts: &[PathBuf]) -> Result<(Option<Host>, Vec<PathBuf>)> {
    let mut host = None;
    let mut paths = Vec::new();
    for text in texts {
        let address = Address::parse(text)?;
        if !paths.is_empty() && address.host != host {
            let cause = format!("it is not on the same machine as {}", texts[0].display());
            return Err(Error::in_file(text, cause)
                .advise("Runs that are opened together must be on one host."));
        }
        host = address.host;
        paths.push(address.path);
    }
    Ok((host, paths))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> (String, String) {
        let address = Address::parse(Path::new(text)).unwrap();
        let host = address.host.map(|host| host.destination());
        (host.unwrap_or_default(), address.path.display().to_string())
    }

    #[test]
    fn addresses_are_read_as_scp_reads_them() {
        for (text, host, path) in [
            ("login:/scratch/a:b", "login", "/scratch/a:b"),
            ("me@lab.org@login-2.x:run", "me@lab.org@login-2.x", "run"),
            ("me@[fe80::1%eth0]:/run", "me@fe80::1%eth0", "/run"),
            ("login:", "login", "."),
            ("./login:/run", "", "./login:/run"),
            ("/runs/12:30", "", "/runs/12:30"),
            (":run", "", ":run"),
        ] {
            assert_eq!(parts(text), (host.into(), path.into()));
        }
    }

    #[test]
    fn a_host_is_never_an_option_or_a_command() {
        for host in [
            "-oProxyCommand=x",
            "-l@login",
            "me@-F",
            "[-F]",
            "a b",
            "$(id)",
            "a;b",
            "@a",
        ] {
            let error = Address::parse(Path::new(&format!("{host}:run"))).unwrap_err();
            assert!(error.cause().contains("no valid name of a host"), "{host}");
            assert!(
                serde_json::from_value::<Host>(host.into()).is_err(),
                "{host}"
            );
        }
    }

    #[test]
    fn runs_on_two_machines_are_refused() {
        for other in ["two:/b", "/b"] {
            let error = split_host(&["one:/a".into(), other.into()]).unwrap_err();
            assert_eq!(error.path(), Some(Path::new(other)));
        }
    }
}
