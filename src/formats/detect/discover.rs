//! Sorts files into profiles, their companions, and strays.

use rustc_hash::{FxHashMap, FxHashSet};

use super::anchored::anchored;
use super::evidence::refuse_doubtful;
use super::losses::{empty_arguments, meant_as_profile};
use super::per_thread_files::group_by_folder;
use super::recognise::{Recognised, has_usual_name, is_hidden, recognise};
use super::unpack::unpacked;
use crate::error::{Defect, Error, Result};
use crate::formats::format::{Format, Found, is_database_part};
use crate::formats::hpctoolkit::database;
use crate::formats::registry::database_files;
use crate::formats::support::head::HEAD;
use crate::profile::Sorting;
use crate::storage::InputFile;

#[derive(Default)]
pub struct Discovery {
    /// The profiles, in the order in which their main files were given.
    pub profiles: Vec<Found>,
    /// The errors of files that were meant to be profiles, but are none.
    pub failures: Vec<Error>,
    /// The errors of other files, such as logs, that lay beside the profiles.
    pub strays: Vec<Error>,
}

/// Formats are known by content. Names only spare us from looking into every file of a database,
/// which may have a hundred thousand.
pub async fn discover(files: Vec<InputFile>) -> Result<Discovery> {
    let mut discovery = Discovery::default();
    let files = unpacked(files, &mut discovery.failures).await;
    let mut mains = recognise(files.iter().filter(|file| has_usual_name(file))).await;

    let archives = anchored(&files).await;
    let of_archives: FxHashSet<_> =
        archives.iter().flat_map(Found::files).map(InputFile::path).collect();
    let databases = database_folders(&mains);
    let subfolders = Vec::from_iter(database_files().into_iter().flat_map(|own| own.subfolders));
    let is_in_subfolder = |inner_path: &str| {
        inner_path.split_once('/').is_some_and(|(top, _)| subfolders.contains(&&top))
    };
    let is_loose = |file: &&InputFile| match folder_above(file, &databases) {
        _ if has_usual_name(file) || is_hidden(file) || of_archives.contains(file.path()) => false,
        // All files of a database may have been chosen at once, and another profile with them.
        Some(folder) => {
            file.chosen
                && !is_database_part(file.name())
                && !is_in_subfolder(&file.path()[folder.len()..])
        }
        None => true,
    };
    let mut loose = recognise(files.iter().filter(is_loose)).await;
    refuse_doubtful(&mut loose, &files);
    mains.extend(loose);

    let databases = database_folders(&mains);
    let mut index_of_folder = FxHashMap::default();
    let order: FxHashMap<_, _> = files.iter().map(InputFile::path).zip(0usize..).collect();
    mains.order_by_key(|(file, _)| order[file.path()]);
    discovery.profiles = group_by_folder(&mut mains, &files);
    let database_files = mains
        .iter()
        .map(|(file, _)| *file)
        .filter(|file| has_usual_name(file) || databases.contains(file.folder()));
    let mut around_databases: Folders<'_> = database_files.flat_map(folders_above).collect();
    // Score-P writes a profile of the same run beside its trace.
    let with_anchor: Folders<'_> = archives.iter().map(|found| found.main.folder()).collect();
    around_databases.extend(&with_anchor);
    let with_meta_db: Folders<'_> =
        files.iter().filter(|file| file.name() == "meta.db").map(InputFile::folder).collect();
    let mut passed_over = Vec::new();
    for (file, format) in mains {
        // A profile in or above a database's folder is more likely an export than a part of the run.
        let is_meant = file.chosen || !around_databases.contains(file.folder());
        match format {
            // A folder is one database, even if it holds both meta.db and experiment.xml.
            Ok(_) if file.name() == "experiment.xml" && with_meta_db.contains(file.folder()) => {}
            Ok(format) if format.main_file().is_some() || is_meant => {
                if format.main_file().is_some() {
                    index_of_folder.entry(file.folder()).or_insert(discovery.profiles.len());
                }
                let (main, companions) = (file.clone(), Vec::new());
                discovery.profiles.push(Found {
                    format,
                    folder: file.folder().to_owned(),
                    main,
                    companions,
                });
            }
            Ok(_) => discovery.strays.push(file.error(Defect::Unproven(
                "it lies beside a database, which is opened without it. To add it, give its name too.",
            ))),
            Err(error) if has_usual_name(file) => discovery.failures.push(error),
            Err(_) if is_companion(file, &databases) => {}
            Err(error) if file.chosen => discovery.failures.push(error),
            Err(error) if with_anchor.contains(file.folder()) && !error.is_unreadable() => {}
            Err(error) => passed_over.push((file, error)),
        }
    }
    for file in files.iter().filter(|file| !is_hidden(file)) {
        let folder = folder_above(file, &databases).and_then(|path| index_of_folder.get(path));
        if let Some(found) = folder.map(|&index| &mut discovery.profiles[index])
            && found.main.path() != file.path()
        {
            found.companions.push(file.clone());
        }
    }
    discovery.profiles.extend(archives);
    discovery.profiles.order_by_key(|found| order[found.main.path()]);
    if discovery.profiles.is_empty() {
        let first = discovery.failures.into_iter().next();
        return Err(first.unwrap_or_else(|| nothing_found(&files, passed_over)));
    }
    let is_meant = meant_as_profile(&Vec::from_iter(&discovery.profiles));
    for (file, error) in passed_over {
        match is_meant(file, &error) {
            true => discovery.failures.push(error),
            false if databases.is_empty() && error.is_unknown_format() => {
                discovery.strays.push(file.error(Defect::Stray));
            }
            false if databases.is_empty() => discovery.strays.push(error),
            false => {}
        }
    }
    discovery.failures.extend(empty_arguments(&files, &discovery.profiles, &discovery.failures));
    Ok(discovery)
}

type Folders<'a> = FxHashSet<&'a str>;

fn database_folders<'a>(files: &[Recognised<'a>]) -> Folders<'a> {
    let is_database = |format: &Format| format.main_file().is_some();
    let mains = files.iter().filter(|(_, format)| format.as_ref().is_ok_and(|f| is_database(f)));
    mains.map(|(file, _)| file.folder()).collect()
}

/// The nearest of `folders` that holds `file`.
fn folder_above<'a>(file: &'a InputFile, folders: &Folders<'_>) -> Option<&'a str> {
    folders_above(file).find(|folder| folders.contains(folder))
}

/// The folders that hold `file`, the nearest first.
fn folders_above(file: &InputFile) -> impl Iterator<Item = &str> {
    let ends = file.path().rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
    ends.map(|end| &file.path()[..end])
}

fn is_companion(file: &InputFile, databases: &Folders<'_>) -> bool {
    let holds_values = || file.head(HEAD).is_ok_and(|head| database::is_value_file(&head));
    databases.contains(file.folder()) && (is_database_part(file.name()) || holds_values())
}

fn nothing_found(files: &[InputFile], passed_over: Vec<(&InputFile, Error)>) -> Error {
    let is_alone = passed_over.len() == 1;
    let mut errors = passed_over.into_iter();
    let says_more = |(file, error): &(&InputFile, Error)| {
        is_alone
            || file.name() == "profile.db"
            || error.is_advice()
            || error.is_unproven()
            || error.is_unreadable()
    };
    if let Some((_, error)) = errors.find(says_more) {
        return error;
    }
    let folder = files.iter().map(InputFile::folder).min_by_key(|folder| folder.len());
    let folder = folder.filter(|folder| !folder.is_empty()).unwrap_or("What was opened");
    Error::in_file(folder, Defect::NoProfile)
}
