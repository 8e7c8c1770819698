//! Finds the `rayward.yaml` of a directory.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use rayward_core::Settings;
use serde_json::Value as Json;

use super::{Config, SettingsArgs, misnamed, parse_settings};
use crate::host::{self, Host, Listing};

pub const FILE_NAME: &str = "rayward.yaml";

/// The configuration of each directory, read once.
pub struct Configs<'a> {
    host: &'a dyn Host,
    flags: Json,
    /// The one that `--config` names, or else the one for a directory with no file above it.
    fallback: Rc<Config>,
    /// `None` under `--config`, which ends the search.
    found: Option<HashMap<OsString, Rc<Config>>>,
    /// The settings that all files without a `rayward.yaml` share.
    pub unconfigured: Arc<Settings>,
}

impl<'a> Configs<'a> {
    /// Refuses bad flags, and a bad file that `--config` names.
    pub fn new(host: &'a dyn Host, args: &SettingsArgs) -> Result<Self> {
        let flags = args.to_json();
        let unconfigured = match &args.discovered {
            Some(settings) => settings.clone(),
            None => Arc::new(parse_settings(&flags)?),
        };
        let absent = Config::absent(&flags, unconfigured.clone());
        let named = args
            .config
            .as_ref()
            .map(|file| load(host, file, &flags))
            .transpose()?;
        Ok(Self {
            host,
            flags,
            found: named.is_none().then(HashMap::new),
            fallback: Rc::new(named.unwrap_or(absent)),
            unconfigured,
        })
    }

    /// The nearest configuration at or above an absolute directory.
    pub fn of(&mut self, directory: &Path) -> Result<Rc<Config>> {
        self.of_listed(directory, None)
    }

    /// The same for a directory whose entries may be at hand.
    pub fn of_listed(&mut self, directory: &Path, listing: Option<&Listing>) -> Result<Rc<Config>> {
        let Some(found) = &self.found else {
            return Ok(self.fallback.clone());
        };
        if let Some(config) = found.get(directory.as_os_str()) {
            return Ok(config.clone());
        }
        match listing {
            Some(listing) => misnamed::refuse(self.host, directory, listing)?,
            None => {
                let listing = self.host.list(directory).unwrap_or_default();
                misnamed::refuse(self.host, directory, &listing)?;
            }
        }
        let config = if host::has_entry(self.host, directory, listing, FILE_NAME) {
            Rc::new(load(self.host, &directory.join(FILE_NAME), &self.flags)?)
        } else if let Some(above) = directory.parent() {
            self.of(above)?
        } else {
            self.fallback.clone()
        };
        self.found
            .get_or_insert_default()
            .insert(directory.into(), config.clone());
        Ok(config)
    }

    /// The price list that the configuration of a file or directory names.
    pub fn prices(&mut self, path: &Path) -> Result<Option<PathBuf>> {
        let Ok(absolute) = host::locate(self.host, path) else {
            return Ok(self.fallback.prices.clone());
        };
        let directory = match self.host.kind(path) {
            Ok(host::Kind::Directory) => &absolute,
            _ => host::parent(&absolute),
        };
        Ok(self.of(directory)?.prices.clone())
    }

    /// The settings of a file. `-` is taken to be in the current directory.
    pub fn settings(&mut self, file: &Path) -> Result<Arc<Settings>> {
        match host::locate(self.host, file) {
            Ok(file) => self.of(host::parent(&file))?.settings(&file),
            Err(_) => self.fallback.settings(file),
        }
    }
}

fn load(host: &dyn Host, file: &Path, flags: &Json) -> Result<Config> {
    let text = host::read_text(host, file)?;
    let directory = host
        .resolve(host::parent(file))
        .map_err(|error| host::failure("read", file, &error))?;
    Config::parse(&text, &directory, flags).with_context(|| file.display().to_string())
}
