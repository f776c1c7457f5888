//! The app's book: a folder of plain pages, made from the model's outline. Never analyses source itself, and never
//! writes over a file that it did not make.

mod chapters;
mod code;
mod html;
mod overview;
mod pictures;
mod serve;

use std::fs;
use std::path::Path;

use greenroom_behaviour::{BOOK_MARK, Outline};
use greenroom_protocol::Failure;

use crate::html::Site;
pub use crate::html::part_file;
pub use crate::serve::Reader;

/// Writes the book into a folder, and takes away the pages of an earlier one that it no longer has.
pub fn write(outline: &Outline, folder: &Path) -> Result<(), Failure> {
    let mut site = Site::new(outline);
    overview::front(&mut site);
    overview::wiring(&mut site);
    overview::changes(&mut site);
    outline.pages.iter().for_each(|page| chapters::page(&mut site, page));
    outline.parts.iter().for_each(|(path, part)| chapters::part(&mut site, path, part));
    let files = site.finish()?;

    let is_foreign = |path: &Path| {
        fs::read(path).is_ok_and(|bytes| !greenroom_disk::text(&bytes[..bytes.len().min(200)]).contains(BOOK_MARK))
    };
    if let Some(name) = files.keys().find(|name| is_foreign(&folder.join(name))) {
        let failure = Failure::new(
            "UsageError",
            format!("{} is not a page of a book, and would be written over", folder.join(name).display()),
        );
        return Err(failure.hint("give --out a folder of its own"));
    }
    let failure =
        |error| Failure::new("UsageError", format!("the book cannot be written to {}: {error}", folder.display()));
    fs::create_dir_all(folder).map_err(failure)?;
    for entry in folder.read_dir().map_err(failure)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if (name.starts_with("page-") || name.starts_with("part-"))
            && !files.contains_key(&name)
            && !is_foreign(&entry.path())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).map_err(failure)
}
