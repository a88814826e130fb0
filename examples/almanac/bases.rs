//! The digests of the bases' published records.

use std::path::Path;

use super::{Result, unpack};
use npcstat_engine::loader::Loader;
use npcstat_engine::workspace::{Site, Workspace, project::Project};
use npcstat_sources::almanac::bases;

/// For each base, the public server that its forks start from.
const PUBLISHED: &str = "2006scape 2009scape cspro darkan elvarg kronos184 lostcity luna matrix718 mystic pi ruse tarnish void xeros zenyte";

pub fn compile(data: &Path) -> Result<String> {
    let (scratch, mut text) = (tempfile::tempdir()?, String::from("base\tfrom\tdigests\n"));
    for server in PUBLISHED.split(' ') {
        let site =
            Site::find(&unpack(data, server, scratch.path())?, &Project::default(), "--server")?;
        let workspace = Workspace::open(site, &mut Loader::default())?;
        text += &bases::lines(&workspace.site().mapping().name, &workspace.digests());
    }
    Ok(text)
}
