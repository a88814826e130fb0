//! What is known about monsters: a cache as rows, tables and wiki pages, and which NPC each claim is
//! about.
//!
//! It must never know a server's files, or how a level is estimated.

pub mod bestiary;
pub mod facts;
pub mod reconcile;
