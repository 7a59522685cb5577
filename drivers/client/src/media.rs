//! Reads local attachments. The core has judged their names, and this judges where they lead.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use url::Url;

/// What one turn may read.
#[derive(Clone)]
pub struct Access {
    pub roots: Vec<String>,
    pub max_bytes: u64,
}

impl Access {
    /// The contents of a regular file. Unless the host named it, it must really be under a root.
    pub fn read(&self, source: &str, is_trusted: bool) -> io::Result<Vec<u8>> {
        let path = path_of(source).canonicalize()?;
        // Opening a pipe would wait for its writer.
        self.check(&fs::metadata(&path)?)?;
        let file = if is_trusted { File::open(&path)? } else { self.open_under_root(&path)? };
        self.check(&file.metadata()?)?;
        let mut bytes = Vec::new();
        // A file can grow, and some do not know their size.
        file.take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        self.check_size(bytes.len() as u64).map(|()| bytes)
    }

    /// Opens `path` from its root, so that a link put in since it was resolved cannot lead out.
    fn open_under_root(&self, path: &Path) -> io::Result<File> {
        let mut roots = self.roots.iter().filter_map(|root| fs::canonicalize(root).ok());
        let (rest, root) = roots
            .find_map(|root| Some((path.strip_prefix(&root).ok()?, root)))
            .ok_or_else(|| io::Error::other("it leads out of the media roots"))?;
        Ok(Dir::open_ambient_dir(root, ambient_authority())?.open(rest)?.into_std())
    }

    fn check(&self, metadata: &fs::Metadata) -> io::Result<()> {
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.check_size(metadata.len())
    }

    fn check_size(&self, len: u64) -> io::Result<()> {
        if len > self.max_bytes {
            let limit = self.max_bytes;
            return Err(io::Error::other(format!("it is over the limit of {limit} bytes")));
        }
        Ok(())
    }
}

fn path_of(source: &str) -> PathBuf {
    let url = Url::parse(source).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| source.into())
}
