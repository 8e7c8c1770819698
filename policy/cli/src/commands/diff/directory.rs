//! Analyses the files of a directory, which are applied together.
//!
//! An edit leaves most directories alone, and those are analysed once for both sides.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use rayward_core::Analysis;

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

/// The directories that have been analysed, by the keys of their files.
#[derive(Default)]
pub struct Directories(HashMap<Vec<Key>, Vec<File>>);

impl Directories {
    /// The files of one directory, which have these `keys`.
    pub fn analyse(
        &mut self,
        host: &dyn Host,
        inputs: &[&Input],
        keys: Vec<Key>,
    ) -> Result<&[File]> {
        let is_idle = inputs.iter().all(|it| !it.named && it.is_unrelated());
        let mut sources = Vec::new();
        if !is_idle {
            for input in inputs {
                sources.push(Source::read(host, &input.path)?);
            }
        }
        let files = self.0.entry(keys).or_default();
        let roles = if is_idle {
            vec![Role::Unrelated; inputs.len()]
        } else if is_same(files, inputs, &sources) {
            files.iter().map(|file| file.role.clone()).collect()
        } else {
            roles(host, inputs, &sources)
        };
        let mut texts = sources.into_iter().map(|source| source.text);
        let file = |(input, role): (&&Input, Role)| File {
            input: Input::clone(input),
            text: texts.next().unwrap_or_default(),
            role,
        };
        *files = inputs.iter().zip(roles).map(file).collect();
        Ok(files)
    }
}

/// Whether all that the analyses of the `known` files rest on holds for these too.
fn is_same(known: &[File], inputs: &[&Input], sources: &[Source]) -> bool {
    let cluster = |input: &Input| input.cluster.as_ref().map(Arc::as_ptr);
    let mut pairs = known.iter().zip(inputs.iter().zip(sources));
    !known.is_empty()
        && pairs.all(|(known, (input, source))| {
            known.text == source.text
                && known.input.named == input.named
                && known.input.settings == input.settings
                && cluster(&known.input) == cluster(input)
        })
}

fn roles(host: &dyn Host, inputs: &[&Input], sources: &[Source]) -> Vec<Role> {
    let sort = |at: usize, unit| Sort::of(inputs[at], &sources[at], !inputs[at].named, unit);
    let mut sorts: Vec<_> = (0..inputs.len()).map(|at| sort(at, None)).collect();
    let shares = sorts.iter_mut().map(Sort::take_share).collect();
    let answers = Answers::among(host, inputs, shares);
    if let Some(Answers { index, due }) = &answers {
        for position in due {
            sorts[*position] = sort(*position, Some(index));
        }
    }
    sorts.into_iter().map(Role::from).collect()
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
