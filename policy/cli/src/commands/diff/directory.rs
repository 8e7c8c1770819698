//! Analyses the files of a directory, which are applied together.
//!
//! One that is the same on both sides is analysed once.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use rayward_core::Analysis;

use super::answer::Resource;
use super::side::Key;
use crate::host::Host;
use crate::input::{Input, Source};
use crate::repository::written::{Answers, Sort};

/// What a file is to the comparison.
#[derive(Clone)]
pub enum Role {
    Compared(Rc<Analysis>),
    /// It has sound objects of other kinds, which may be the Pods of a live resource.
    Background(Rc<Analysis>),
    Unrelated,
    /// It is not analysed, for this reason.
    Skipped(&'static str),
}

/// One file of a directory.
pub struct File {
    pub input: Input,
    /// It is left empty in a directory that shows no sign of Ray.
    pub text: String,
    pub role: Role,
}

/// One directory of one side.
pub struct Directory {
    pub inputs: Vec<Input>,
    /// One for each input.
    pub keys: Vec<Key>,
    /// Its resources, if it has been compared already and nothing happens to them.
    pub settled: Option<Vec<Resource>>,
}

/// The directories that have been analysed, by the keys of their files.
#[derive(Default)]
pub struct Analysed(HashMap<Vec<Key>, Vec<File>>);

impl Analysed {
    /// The files of one directory.
    pub fn files(&mut self, host: &dyn Host, directory: &Directory) -> Result<&[File]> {
        let sources = directory.read(host)?;
        let files = self.0.entry(directory.keys.clone()).or_default();
        let known = files.iter().map(|file| (&file.input, file.text.as_str()));
        let roles = if directory.is_idle() {
            vec![Role::Unrelated; directory.inputs.len()]
        } else if directory.is_same_as(&sources, known) {
            files.iter().map(|file| file.role.clone()).collect()
        } else {
            directory.roles(host, &sources)
        };
        let mut texts = sources.into_iter().map(|source| source.text);
        let file = |(input, role): (&Input, Role)| File {
            input: input.clone(),
            text: texts.next().unwrap_or_default(),
            role,
        };
        *files = directory.inputs.iter().zip(roles).map(file).collect();
        Ok(files)
    }
}

impl Directory {
    /// Whether it shows no sign of Ray.
    pub fn is_idle(&self) -> bool {
        self.inputs.iter().all(|it| !it.named && it.is_unrelated())
    }

    /// The text of each file, or none if it is idle.
    pub fn read(&self, host: &dyn Host) -> Result<Vec<Source>> {
        if self.is_idle() {
            return Ok(Vec::new());
        }
        let inputs = self.inputs.iter();
        inputs
            .map(|input| Source::read(host, &input.path))
            .collect()
    }

    /// Whether, with these `sources`, all that its analyses rest on holds for `other` files too.
    pub fn is_same_as<'a>(
        &self,
        sources: &[Source],
        other: impl ExactSizeIterator<Item = (&'a Input, &'a str)>,
    ) -> bool {
        let cluster = |input: &Input| input.cluster.as_ref().map(Arc::as_ptr);
        let ours = self.inputs.iter().zip(sources);
        other.len() == sources.len()
            && ours.zip(other).all(|((input, source), (other, text))| {
                text == source.text
                    && other.named == input.named
                    && other.settings == input.settings
                    && cluster(other) == cluster(input)
            })
    }

    /// Analyses its files, which have these `sources`.
    pub fn roles(&self, host: &dyn Host, sources: &[Source]) -> Vec<Role> {
        let inputs = Vec::from_iter(&self.inputs);
        let sort = |at: usize, unit| Sort::of(inputs[at], &sources[at], !inputs[at].named, unit);
        let mut sorts: Vec<_> = (0..inputs.len()).map(|at| sort(at, None)).collect();
        let shares = sorts.iter_mut().map(Sort::take_share).collect();
        let answers = Answers::among(host, &inputs, shares);
        if let Some(Answers { index, due }) = &answers {
            for position in due {
                sorts[*position] = sort(*position, Some(index));
            }
        }
        sorts.into_iter().map(Role::from).collect()
    }
}

impl From<Sort> for Role {
    fn from(sort: Sort) -> Self {
        match sort {
            Sort::Wanted(analysis) => Self::Compared(analysis.into()),
            Sort::Other(analysis) if analysis.items.is_empty() && analysis.skipped > 0 => {
                Self::Background(analysis.into())
            }
            Sort::Other(_) | Sort::Unparsed => Self::Unrelated,
            Sort::Template => Self::Skipped("it is a template"),
            Sort::Values => Self::Skipped("it holds values for another chart than KubeRay's"),
        }
    }
}
