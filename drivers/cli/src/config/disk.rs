//! The files and the environment that a config refers to.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use chatflume::openclaw::{File, Host};

use crate::input;

pub struct Disk {
    /// The config's own file, as it was given, and its name in messages.
    main: (PathBuf, String),
}

impl Disk {
    pub fn open(path: &Path) -> Result<(Self, File)> {
        let name = if path.as_os_str() == "-" { "standard input".as_ref() } else { path };
        let name = name.display().to_string();
        let file = File { name: name.clone(), text: input::read_verbatim(Some(path))? };
        Ok((Self { main: (path.into(), name) }, file))
    }

    /// Replaces each file, and gives the paths of their backups. None is replaced until all are
    /// written out and backed up.
    pub fn replace(&self, files: &[File]) -> Result<Vec<PathBuf>> {
        let failed = |file: &File| format!("cannot replace {}", file.name);
        let staged = files.iter().map(|file| self.stage(file).with_context(|| failed(file)));
        let staged: Vec<_> = staged.collect::<Result<_>>()?;
        let commit = |(file, (new, backup)): (_, (AtomicWriteFile, _))| {
            new.commit().with_context(|| failed(file)).map(|()| backup)
        };
        files.iter().zip(staged).map(commit).collect()
    }

    fn stage(&self, file: &File) -> Result<(AtomicWriteFile, PathBuf)> {
        // A link stays a link: it is its target that is replaced.
        let path = self.path(&file.name).canonicalize()?;
        let mut start = Vec::new();
        fs::File::open(&path)?.take(3).read_to_end(&mut start)?;
        // It takes on the mode and the owner of the file that it replaces.
        let mut new = AtomicWriteFile::open(&path)?;
        new.write_all(&encode(&file.text, &start))?;

        let (mut backup, mut number) = (path.with_added_extension("bak"), 0);
        while backup.symlink_metadata().is_ok() {
            number += 1;
            backup = path.with_added_extension(format!("bak.{number}"));
        }
        fs::copy(&path, &backup).with_context(|| format!("cannot write {}", backup.display()))?;
        Ok((new, backup))
    }

    fn path<'a>(&'a self, name: &'a str) -> &'a Path {
        if name == self.main.1 { &self.main.0 } else { name.as_ref() }
    }

    fn read(&self, from: &str, path: &str) -> Result<File> {
        let root = folder(&self.main.0).canonicalize()?;
        let path = folder(self.path(from)).join(path);
        let real =
            path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
        ensure!(
            real.starts_with(&root),
            "{} leads out of {}; move the file into that folder",
            path.display(),
            root.display()
        );
        ensure!(real.is_file(), "{} is not a file; name one", path.display());
        Ok(File { name: real.display().to_string(), text: input::read_verbatim(Some(&real))? })
    }
}

impl Host for Disk {
    fn include(&mut self, from: &str, path: &str) -> Result<File, String> {
        self.read(from, path).map_err(|error| format!("{error:#}"))
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        env::var(name).ok()
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// `text` in the encoding of the file that began with `start`, byte order mark and all.
fn encode(text: &str, start: &[u8]) -> Vec<u8> {
    let units = [0xFEFF].into_iter().chain(text.encode_utf16());
    match start {
        [0xFF, 0xFE, ..] => units.flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => units.flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF] => [start, text.as_bytes()].concat(),
        _ => text.into(),
    }
}
