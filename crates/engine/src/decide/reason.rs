//! Why a value is not written. Every command and page prints these words.

/// Why a value is not written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    // Nothing is lost by these.
    NotRead,
    NotChosen,
    NoValue,
    AlreadyRight,
    GivenElsewhere,
    Inherited,
    Scripted,

    // These leave a value to a person.
    Kept,
    SetInCode,
    RolledByScript,
    NeedsConsent,
    Custom,
    RecordNeedsConsent,
    Edited,
    EditedSinceCorrection,
    LeftOut,
    BonusesUnknown,
    UnlikelyGuess,
    WorseFight,
    SourceGone,
    WeakerSource,

    // With these, the value was due and cannot be written.
    SharedRecord,
    OtherUnit,
    NoProjectile,
    ParentWins,
    LevelSet,
    CannotLand,
    TooLarge,
    OtherShape,
    ReadOnly,
    NoNewRecords,
    CannotSplit,
    FileUnread,
    IdTooHigh,
}

impl Reason {
    /// It follows the words "not written, as".
    pub fn text(self) -> &'static str {
        match self {
            Self::NotRead => "no fight of this server reads such a value",
            Self::NotChosen => "the NPC does not fight, or is not among those chosen",
            Self::NoValue => "npcstat has no value that this field can take",
            Self::AlreadyRight => "the server has that value already",
            Self::GivenElsewhere => {
                "the server already gets this value from its default, its cache or a parent record"
            }
            Self::Inherited => {
                "it takes another value from a parent record, its cache or a default; to change it, give a correction"
            }
            Self::Scripted => "its style is one that only the server's own code knows",
            Self::SetInCode => "the server's code sets it, so change it there",
            Self::RolledByScript => {
                "the monster's script attacks with it; to change it, give a correction"
            }
            Self::ParentWins => "the value of the record that it extends wins; change that one",
            Self::Kept => "you said to keep it; remove that `keep` to let it change",
            Self::NeedsConsent => {
                "it is the server's own value; accept its finding, or give a correction"
            }
            Self::Custom => {
                "somebody designed this monster; add custom to --accept, or give a correction"
            }
            Self::RecordNeedsConsent => "a new record needs your consent; give --accept missing",
            Self::Edited => {
                "it was changed by hand after npcstat wrote it; to replace it, give a correction or accept it in `npcstat review`"
            }
            Self::EditedSinceCorrection => {
                "it was changed by hand after your correction was written; put the value that you want into the \
                 corrections, or delete it from the server's file to have the correction written again"
            }
            Self::LeftOut => {
                "monsters of its grade are left out; give a correction, or list the grade in --grade"
            }
            Self::BonusesUnknown => {
                "a rating needs the monster's bonuses, which no source has; give them as facts, or --accept gap to take them for 0"
            }
            Self::UnlikelyGuess => {
                "the guess is above what real monsters of its combat level have; give a correction, or --accept gap"
            }
            Self::WorseFight => {
                "beside the monster's wrong values it would make the fight worse; accept their findings, or --accept gap"
            }
            Self::SourceGone => {
                "a source of earlier values is gone; give it again, or start afresh with --undo"
            }
            Self::WeakerSource => "what npcstat wrote earlier came from a better source",
            Self::SharedRecord => {
                "its record serves several NPCs that differ; --accept missing gives each its own"
            }
            Self::OtherUnit => {
                "its health or its hit looks ten times off; accept its finding (--accept unit, if many do), or correct or keep the value"
            }
            Self::NoProjectile => {
                "it has no projectile or handler, so an attack from afar would be invisible; give it one"
            }
            Self::LevelSet => "the server needs all five levels, and one cannot be written",
            Self::CannotLand => "its attack rating is below 10, so no hit could land",
            Self::TooLarge => "the server's field cannot hold the value",
            Self::OtherShape => "the record is not laid out as the mapping says; fix the record",
            Self::ReadOnly => "its file is read-only; make it writable",
            Self::NoNewRecords => "npcstat cannot add records to this server; add one by hand",
            Self::CannotSplit => "npcstat cannot split this record; give the NPC its own by hand",
            Self::FileUnread => {
                "one of the server's files cannot be read, and may hold its record; mend that file"
            }
            Self::IdTooHigh => "this id is above the highest that the server allows",
        }
    }

    /// Whether we have another value than the fight will get.
    pub fn is_notable(self) -> bool {
        self >= Self::Kept
    }

    /// Whether `--accept` is all that it takes.
    pub fn needs_consent(self) -> bool {
        use Reason::*;
        matches!(
            self,
            NeedsConsent
                | RecordNeedsConsent
                | Custom
                | BonusesUnknown
                | UnlikelyGuess
                | WorseFight
        )
    }

    /// Whether the value was due, and something in the server stands in its way.
    pub fn is_obstacle(self) -> bool {
        self >= Self::SharedRecord
    }
}
