//! What the almanac has for one monster, and how far each figure can be trusted.

use npcstat_decoders::Game;

use super::book::{Book, Entry};
use super::likeness::{DEFENCES, Likeness, Sought, Version, has_defences};
use super::witness::Witnessed;
use super::{Month, Period};
use npcstat_core::formulas;
use npcstat_core::stats::{
    Kind, Origin, Place, Row, Stat, StatSet, Stats, Style, Styles, Value, family_key,
};

/// Old School shows the game of 2007, so only later witnesses can show that a monster changed.
const FIRST_LATER_YEAR: u16 = 2008;
/// From this year, the cache of 2012 is nearer to a monster's bonuses than Old School is.
const FIRST_YEAR_OF_THE_CACHE: u16 = 2010;
/// What an era has of its own. Where versions disagree on these, the commonest beats a guess.
const HEALTH_AND_HITS: StatSet = StatSet::of(&[
    Stat::Hitpoints,
    Stat::MaxHit,
    Stat::MeleeMaxHit,
    Stat::RangedMaxHit,
    Stat::MagicMaxHit,
]);

/// What the almanac has for one monster.
#[derive(Default)]
pub struct Reading {
    /// The most reliable first. A later one only fills what the earlier ones leave out.
    pub figures: Vec<(Stats, Origin)>,
    /// Its figures at other dates, or in its other versions.
    pub also_true: Vec<Stats>,
    /// The levels of a remake, which are only the best guess.
    pub remake: Option<Stats>,
    /// Such as `slayer dragon fiery`.
    pub groups: &'static str,
    /// In tiles. Only a monster that no cache has needs it.
    pub size: Option<npcstat_core::stats::Tenths>,
    /// Old School has this very id.
    pub is_by_id: bool,
}

fn alone(figure: &Witnessed) -> Stats {
    let mut stats = Stats::default();
    stats.set_value(figure.stat, figure.value);
    stats
}

/// The figures of the first version that no other contradicts.
fn agreed(versions: &[Version]) -> Stats {
    let mut agreed = versions[0].stats.clone();
    for other in &versions[1..] {
        let own = |stat| versions[0].stats.value(stat).map(Value::plain);
        agreed.retain(|stat| {
            other.stats.value(stat).is_none_or(|value| Some(value.plain()) == own(stat))
        });
    }
    agreed
}

/// A designer gives a monster an attack bonus only in a style that it uses.
fn styles_with_a_bonus(stats: &Stats) -> Option<Styles> {
    Styles::of(Style::ALL.into_iter().filter(|style| stats.whole(style.attack_bonus()) > Some(0)))
}

impl Reading {
    fn add(&mut self, stats: Stats, kind: Kind, game: Game, source: impl std::fmt::Display) {
        if !stats.is_empty() {
            self.figures
                .push((stats, Origin { kind, game: Some(game), place: Some(Place::file(source)) }));
        }
    }

    fn add_witnessed(&mut self, figure: &Witnessed, is_confirmed: bool) {
        let kind = if is_confirmed { Kind::Almanac } else { Kind::Unconfirmed };
        self.add(alone(figure), kind, Game::RuneScape, figure.source());
    }

    /// The figures that are sure enough to call another value wrong.
    pub fn confirmed(&self) -> Stats {
        let (mut all, mut unconfirmed) = (Stats::default(), StatSet::default());
        for (own, origin) in &self.figures {
            let before = all.keys();
            all.fill(own);
            if origin.kind != Kind::Almanac {
                unconfirmed |= all.keys() - before;
            }
        }
        all.only(all.keys() - unconfirmed)
    }

    fn add_old_school(&mut self, versions: &[Version], withheld: StatSet, source: String) {
        let agreed = agreed(versions);
        self.add(agreed.only(agreed.keys() - withheld), Kind::Almanac, Game::OldSchool, &source);
        let hint = versions[0].stats.only(HEALTH_AND_HITS | Stat::Style);
        let source = if withheld.is_empty() {
            "one of several versions in Old School".into()
        } else {
            source
        };
        self.add(hint, Kind::Unconfirmed, Game::OldSchool, source);
    }

    /// Old School's figures come first, unless later witnesses show that the monster changed.
    fn add_same(&mut self, period: Period, versions: &[Version], witnessed: &[Witnessed]) {
        let first = &versions[0];
        for figure in witnessed {
            // A hit goes with Old School's levels and styles, so only health can show a change.
            let has_changed = figure.stat == Stat::Hitpoints
                && figure.is_confirmed_since(FIRST_LATER_YEAR)
                && first.stats.value(figure.stat) != Some(figure.value);
            let is_in_force =
                figure.years().any(|year| (FIRST_LATER_YEAR..=period.month.year).contains(&year));
            if has_changed && is_in_force {
                self.add_witnessed(figure, true);
            }
            if has_changed && !period.is_given {
                self.also_true.push(if is_in_force { first.stats.clone() } else { alone(figure) });
            }
        }
        self.add_old_school(
            versions,
            StatSet::default(),
            format!("Old School since {}", first.month),
        );
        // Where Old School has a hit of any style, a witness's is likely that one.
        let has_hit = first.stats.keys().meets(StatSet::HITS);
        for figure in witnessed.iter().filter(|figure| !(figure.stat.is_hit() && has_hit)) {
            self.add_witnessed(figure, false);
        }
    }

    /// A port has the monster's levels and styles. Its health and its hits may be new.
    fn add_port(&mut self, versions: &[Version], witnessed: &[Witnessed]) {
        for figure in witnessed.iter().filter(|figure| figure.stat != Stat::Style) {
            let is_in_port = versions[0].stats.value(figure.stat) == Some(figure.value);
            self.add_witnessed(figure, is_in_port || figure.is_confirmed_since(0));
        }
        let source = format!("its port to Old School, {}", versions[0].entry.name);
        self.add_old_school(versions, HEALTH_AND_HITS, source);
    }

    /// A remake shows which styles the monster has, and what its levels may be.
    fn add_remake(&mut self, versions: &[Version], witnessed: &[Witnessed]) {
        let (remake, mut hints) = (agreed(versions), Stats::default());
        let said = witnessed.iter().find(|own| own.stat == Stat::Style);
        let is_confirmed = said.is_some_and(|own| own.is_confirmed_since(0));
        let mut styles = remake.styles().or_else(|| styles_with_a_bonus(&remake));
        if let (Some(all), Some(own)) = (styles, said.and_then(|figure| figure.value.styles()))
            && (is_confirmed || all.contains(own.main))
        {
            styles = Some(all.led_by(own.main));
        }
        let adds_styles = styles.is_some_and(|styles| !is_confirmed || styles.iter().count() > 1);
        for figure in witnessed.iter().filter(|figure| figure.stat != Stat::Style || !adds_styles) {
            self.add_witnessed(figure, figure.is_confirmed_since(0));
        }
        hints.set_styles(styles);
        if formulas::combat_level_of(&remake) == remake.whole(Stat::CombatLevel) {
            hints.set(Stat::Hitpoints, remake.get(Stat::Hitpoints));
        }
        self.add(hints, Kind::Unconfirmed, Game::OldSchool, "its remake in Old School");
        self.remake = Some(remake.only(StatSet::LEVELS)).filter(|levels| !levels.is_empty());
    }

    /// The cache of 2012 has no params for many NPCs, and most of those have bonuses of 0.
    fn add_cached(&mut self, mut cached: Stats) {
        let kind = if cached.has_bonuses() { Kind::Almanac } else { Kind::Unconfirmed };
        for stat in DEFENCES {
            cached.set(stat, cached.get(stat).unwrap_or_default());
        }
        self.add(cached, kind, Game::RuneScape, "RuneScape's cache of 2012");
    }
}

impl Period {
    /// The monster of 2012 with a row's name and combat level, and if there are several, its id.
    fn classic(row: &Row, key: &str) -> Option<&'static Entry> {
        let namesakes = || {
            Book::of(Game::RuneScape)
                .named(key)
                .filter(|entry| entry.classic_level() == row.combat_level())
        };
        let own = namesakes().find(|entry| row.id.is_some_and(|id| entry.ids.contains(&id)));
        own.or_else(|| namesakes().max_by_key(|entry| entry.ids.len()))
    }

    /// What was true of a version in its other months. A change after the rebalance never was of RuneScape.
    fn at_other_dates(self, version: &Version) -> impl Iterator<Item = Stats> {
        let was_true = move |from: Month| {
            !self.is_given && (!self.month.is_classic() || from <= Month::BEFORE_REBALANCE)
        };
        let others = version
            .entry
            .history()
            .iter()
            .filter(move |(from, _)| *from != version.month && was_true(*from));
        others.map(|(_, stats)| stats.clone())
    }

    /// The figures of one monster. `own_bonuses` are those that its cache has, if that has any.
    pub fn look_up(self, row: &Row, own_bonuses: Option<&Stats>) -> Reading {
        let name = row.name.as_deref().unwrap_or_default();
        let (key, mut reading) = (family_key(name), Reading::default());
        let classic = Self::classic(row, &key)
            .filter(|_| self.month.is_classic() || self.game != Some(Game::OldSchool));
        let mut witnessed: Vec<Witnessed> =
            classic.into_iter().flat_map(Entry::witnessed).collect();
        let mut cached = classic.map(Entry::cached);
        let is_late = self.month.is_classic() && self.month.year >= FIRST_YEAR_OF_THE_CACHE;

        let (mut likeness, mut versions) = (Likeness::Same, Vec::from_iter(self.by_id(row)));
        reading.is_by_id = !versions.is_empty();
        if let (false, Some(level @ 1..)) = (reading.is_by_id, row.combat_level()) {
            let health = witnessed.iter().find(|figure| figure.stat == Stat::Hitpoints);
            let of_2012 = cached
                .as_ref()
                .filter(|_| self.month.is_classic() && self.month.year >= FIRST_LATER_YEAR);
            let sought = Sought {
                name,
                key: &key,
                level,
                bonuses: own_bonuses.filter(|own| has_defences(own)).or(of_2012).or(own_bonuses),
                hitpoints: health.and_then(|figure| Some(figure.value.number()?.x1())),
            };
            (likeness, versions) = self.most_alike(&sought);
        }
        if !self.month.is_classic() && !versions.is_empty() {
            (witnessed, cached) = (Vec::new(), None);
        }

        // A cache's own bonuses need no second source.
        cached.take_if(|_| own_bonuses.is_some_and(Stats::has_bonuses));
        if let Some(cached) = cached.take_if(|cached| is_late && cached.has_bonuses()) {
            reading.add_cached(cached);
        }
        match likeness {
            _ if versions.is_empty() => witnessed
                .iter()
                .for_each(|own| reading.add_witnessed(own, own.is_confirmed_since(0))),
            Likeness::Same => reading.add_same(self, &versions, &witnessed),
            Likeness::Port => reading.add_port(&versions, &witnessed),
            Likeness::Remake => reading.add_remake(&versions, &witnessed),
        }
        if let Some(cached) = cached.filter(|cached| own_bonuses.is_none() || cached.has_bonuses())
        {
            reading.add_cached(cached);
        }
        if let Some(first) = versions.first().filter(|_| reading.is_by_id)
            && let Some(defences) =
                super::extras::ranged_defences(first.entry, first.stats, self.month)
        {
            reading.add(defences, Kind::Almanac, Game::OldSchool, "Old School's calculator");
        }
        if let Some(own) =
            versions.first().and_then(|first| super::extras::traits(first.entry, row.id))
        {
            // A port is often made to attack, or not to, for the place that it is moved to.
            let kind = if likeness == Likeness::Same { Kind::Almanac } else { Kind::Unconfirmed };
            reading.add(own.only(StatSet::TRAITS), kind, Game::OldSchool, "Old School's wiki");
            reading.size = own.get(Stat::Size);
        }
        reading.groups = versions.first().map_or("", |version| version.entry.groups());
        for version in versions.iter().filter(|_| likeness == Likeness::Same) {
            reading.also_true.extend(self.at_other_dates(version));
        }
        reading
    }
}
