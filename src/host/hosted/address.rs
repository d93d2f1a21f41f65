//! Finds out what is at an address: a file, a manifest, or a database folder.

use std::io;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use super::file::{HostAccess, HostedFile};
use super::objects::{HEAD, Objects};
use super::transfer::{Cause, Failure, authority};
use crate::analysis::RunOptions;
use crate::error::{Defect, Error, Result};
use crate::formats::{database_file_names, database_files};
use crate::host::disk_file::Unreadable;
use crate::host::interface::{Access, Http};
use crate::host::link::{decoded, encoded_path};
use crate::host::manifest::{
    LARGEST_MANIFEST, ListKind, MANIFEST_NAME, Manifest, ManifestFile, SiteList,
};
use crate::storage::{Bytes, InputFile, WHOLE};

#[derive(Default)]
pub struct HostedFiles {
    pub files: Vec<InputFile>,
    pub indexes: Vec<InputFile>,
    /// How a manifest asks for the files to be grouped.
    pub options: RunOptions,
}

/// The files at all `addresses`. Relative ones are resolved against `page`.
pub fn hosted_files(
    access: &Access,
    addresses: &[String],
    page: Option<&str>,
) -> Result<HostedFiles> {
    let Access { http, monitor, .. } = access.clone();
    let urls = addresses.iter().map(|address| Url::new(&*http, address, page));
    let urls: IndexSet<_, rustc_hash::FxBuildHasher> = urls.collect::<Result<_>>()?;
    let search = Search(Arc::new(HostAccess { objects: Mutex::new(Objects::new(http)), monitor }));
    if let [url] = Vec::from_iter(&urls)[..] {
        return search.at(url);
    }
    let mut all = HostedFiles::default();
    for url in &urls {
        match search.at(url) {
            // What one manifest asks for may not suit the files of another, so its options are left.
            Ok(own) => {
                all.files.extend(own.files);
                all.indexes.extend(own.indexes);
            }
            // The core names a file that can't be read, and opens the rest.
            Err(error) => {
                let reason = error.to_string().replacen(&format!("{}: ", url.shown()), "", 1);
                let bytes = Unreadable::from(io::Error::other(reason));
                all.files.push(InputFile::new(&url.shown(), true, bytes));
            }
        }
    }
    Ok(all)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Url {
    /// All before the query.
    place: String,
    /// With its `?`, or empty.
    query: String,
}

impl Url {
    fn new(http: &dyn Http, address: &str, page: Option<&str>) -> Result<Self> {
        let url = http.resolve(address, None).or_else(|| http.resolve(address, page));
        let url = url.filter(|url| url.starts_with("http://") || url.starts_with("https://"));
        let url = url.ok_or_else(|| {
            Error::request(format!("{address}: only http and https addresses can be opened."))
        })?;
        if let Some((_, host)) = authority(&url).rsplit_once('@') {
            let what = "an address with a user name or password can't be opened.";
            return Err(Error::request(format!("{host}: {what}")));
        }
        let url = url.split('#').next().unwrap_or_default();
        let (place, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        Ok(Self { place: place.to_owned(), query: query.to_owned() })
    }

    fn name(&self) -> &str {
        self.place.rsplit('/').next().unwrap_or_default()
    }

    /// The query is kept, since it may hold a token for the whole folder.
    fn beside(&self, path: &str) -> Self {
        let folder = &self.place[..self.place.len() - self.name().len()];
        Self { place: format!("{folder}{}", encoded_path(path)), query: self.query.clone() }
    }

    fn whole(&self) -> String {
        format!("{}{}", self.place, self.query)
    }

    fn shown(&self) -> String {
        decoded(&self.place)
    }

    fn error(&self, failure: Failure) -> Error {
        Error::in_file(&self.shown(), Defect::Io(failure.into()))
    }
}

/// A failure comes with the address that it is of.
type Probe = Result<InputFile, (Url, Failure)>;

struct Search(Arc<HostAccess>);

impl Search {
    /// Asks for the start of each file, all at once.
    fn probe(&self, urls: impl IntoIterator<Item = Url>) -> Vec<Probe> {
        let announced = |url: Url| {
            let object = self.0.objects().add(url.whole(), None);
            let file = HostedFile::new(&self.0, vec![object], None);
            file.request(0..HEAD);
            (url, file)
        };
        let answered = |(url, file): (Url, HostedFile)| match file.read(0, &mut [0]) {
            Ok(_) => Ok(InputFile::new(&url.shown(), true, file)),
            Err(failure) => Err((url, failure)),
        };
        Vec::from_iter(urls.into_iter().map(announced)).into_iter().map(answered).collect()
    }

    fn at(&self, url: &Url) -> Result<HostedFiles> {
        if url.name().is_empty() {
            return self.in_folder(url)?.map_err(|failure| url.error(failure));
        }
        if database_file_names().contains(&url.name()) {
            return self.database(url)?.map_err(|failure| url.error(failure));
        }
        match self.probe([url.clone()]).remove(0) {
            Ok(file) => Ok(self
                .listed(&file, url)?
                .unwrap_or_else(|| HostedFiles { files: vec![file], ..HostedFiles::default() })),
            // Hosts answer a folder without its closing slash with a listing, a refusal or "not found".
            Err((_, failure)) if failure.may_be_absent() => {
                let folder = Url { place: format!("{}/", url.place), ..url.clone() };
                self.in_folder(&folder)?.map_err(|_| url.error(failure))
            }
            Err((_, failure)) => Err(url.error(failure)),
        }
    }

    /// The inner error says that no profile is there.
    fn in_folder(&self, folder: &Url) -> Result<Result<HostedFiles, Failure>> {
        let url = folder.beside(MANIFEST_NAME);
        let listed = match self.probe([url.clone()]).remove(0) {
            Ok(file) => self.listed(&file, &url)?,
            Err((_, failure)) if failure.may_be_absent() => None,
            Err((_, failure)) => return Err(url.error(failure)),
        };
        listed.map_or_else(|| self.database(folder), |files| Ok(Ok(files)))
    }

    /// A host lists no folder, so without a manifest only files of the usual names can be found.
    fn database(&self, url: &Url) -> Result<Result<HostedFiles, Failure>> {
        let formats = database_files();
        let others = formats.iter().flat_map(|own| own.taxonomy.into_iter().chain([own.trace]));
        let names = Vec::from_iter(database_file_names().into_iter().chain(others));
        let answers = self.probe(names.iter().map(|name| url.beside(name)));
        let has =
            |name: &&str| names.iter().zip(&answers).any(|own| own.0 == name && own.1.is_ok());
        let required = formats.iter().filter(|own| has(&own.main)).flat_map(|own| own.required);
        let needed = Vec::from_iter(required.copied().chain([url.name()]));
        // Where only a required file is there, the core says that the main file is missing.
        let is_there = formats.iter().any(|own| has(&own.main) || own.required.iter().any(has));
        let (mut found, mut refusal) = (HostedFiles::default(), None);
        for (name, answer) in names.iter().zip(answers) {
            match answer {
                Ok(mut file) => {
                    file.argument = url.shown().into();
                    file.chosen = database_file_names().contains(name);
                    found.files.push(file);
                }
                Err((at, failure)) if needed.contains(name) || !failure.may_be_absent() => {
                    return Err(at.error(failure));
                }
                Err((_, failure)) if failure.cause != Cause::Absent => refusal = Some(failure),
                Err(_) => {}
            }
        }
        let sought = [MANIFEST_NAME].into_iter().chain(formats.iter().map(|own| own.main));
        let sought = Vec::from_iter(sought).join(", ");
        let absent = format!("none of {sought} was found there (404). Check the address.");
        Ok(is_there.then_some(found).ok_or(refusal.unwrap_or(Failure::new(Cause::Absent, absent))))
    }

    /// The files that `file` lists, if it is a manifest or a site's list.
    fn listed(&self, file: &InputFile, url: &Url) -> Result<Option<HostedFiles>> {
        let Some(kind) = ListKind::of(&String::from_utf8_lossy(&file.head(HEAD)?)) else {
            return Ok(None);
        };
        file.announce(WHOLE);
        let bytes = file.whole(LARGEST_MANIFEST)?;
        let (text, in_file) = (String::from_utf8_lossy(&bytes), |own: Error| own.of(file.path()));
        if kind == ListKind::Site {
            let [only] = &SiteList::read(&text).map_err(in_file)?.experiments[..] else {
                let advice = "this site has several experiments, or none. Visit it, and pick one.";
                return Err(file.error(Defect::Request(advice.to_owned())));
            };
            return self.at(&url.beside(&format!("{}/", only.folder))).map(Some);
        }
        let Manifest { files, indexes, options } = Manifest::read(&text).map_err(in_file)?;
        let folder = url.beside("").shown();
        let hosted = |entry: &ManifestFile| {
            let add = |(path, size): (String, _)| {
                self.0.objects().add(url.beside(&path).whole(), Some(size))
            };
            let parts = entry.parts().into_iter().map(add).collect();
            entry.as_input(&folder, HostedFile::new(&self.0, parts, entry.part_size))
        };
        let [files, indexes] = [files, indexes].map(|list| list.iter().map(hosted).collect());
        Ok(Some(HostedFiles { files, indexes, options }))
    }
}
