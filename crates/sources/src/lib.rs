//! What is known about monsters: a cache as rows, tables, wiki pages and the almanac, and which NPC each claim is
//! about.
//!
//! A server's values reach it as one more source. It must never know a server's files, or how a
//! level is estimated.

pub mod almanac;
pub mod bestiary;
pub mod facts;
pub mod reconcile;
