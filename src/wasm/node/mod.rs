//! Node as the host of the command. `www/cli` implements the interfaces that are declared here.

mod command;
mod disk;
mod files;
mod process;
