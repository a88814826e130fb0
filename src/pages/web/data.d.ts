// Made from src/pages/data.rs. `NPCSTAT_BLESS=1 cargo test` renews it.

type Kind = "unasked" | "safe" | "sure" | "guess" | "custom" | "never";

type Shown = number | string;

type Verb = "edit" | "accept" | "keep";

type ReviewPage = { title: string,
/**
 * It is served by `review`, and asks for its monsters. Otherwise it has them inside.
 */
isLive: boolean, isBalance: boolean, file: string, fields: Array<string>, heading: Heading | null, packed: any[], };

type Heading = { monsters: number, rightNow: number, rightAfter: number,
/**
 * How many monsters are still wrong after the plan: of those in play, if that is known.
 */
left: number, knowsPlay: boolean, values: number, notes: Array<string>, };

type List = { version: number, canUndo: boolean, faults: Array<string>, heading: Heading | null, monsters: Array<Monster>, };

type Monster = { keys: Array<string>, name: string | null, level: number | null, grade: string, doubt: number,
/**
 * The rules and the kinds of its open findings.
 */
open: Array<[string, Kind]>, effect: number | null, inPlay: boolean | null,
/**
 * It is still wrong after the plan.
 */
isLeft: boolean, isCustom: boolean, isDecided: boolean, isChanged: boolean, before: Array<Shown | null>, after: Array<Shown | null>, guessed: Array<boolean>,
/**
 * To kill it now, after the plan, and as is usual for its combat level.
 */
seconds: [number, number, number],
/**
 * Only in a page that is not live.
 */
detail: Details | null, };

type Details = { keys: Array<string>, name: string | null, level: number | null, grade: string, review: string | null, notes: Array<string>, custom: string | null, killTime: string | null, fields: Array<FieldData>, findings: Array<FindingData>, sharers: Array<string>, getsRecord: boolean,
/**
 * Before and after.
 */
fights: [Fight, Fight], relatives: Array<Relative>, };

type FieldData = { field: string, before: Shown | null, after: Shown | null, interval: [number, number, number] | null, why: string | null, places: Array<Place>, correction: string | null, };

type Place = { file: string, line: number | null, key: string | null, scale: number, };

type FindingData = { field: string | null, text: string, consequence: string | null, kind: Kind, isFixed: boolean,
/**
 * What stands in the way of its fix, where consent would not be enough.
 */
obstacle: string | null, };

type Fight = { player: string, hitChance: number, seconds: number, damage: number, level: number | null, hit: number | null, };

type Relative = { level: number, values: Array<Shown | null>, origin: string, };

type Diff = { version: number, extent: string,
/**
 * The hand edits that the plan would write over.
 */
conflicts: Array<string>, monsters: Array<ChangedMonster>, diff: string, };

type ChangedMonster = { keys: Array<string>, name: string | null, isDecided: boolean,
/**
 * Each field, before and after.
 */
values: Array<[string, Shown | null, Shown | null]>, };

type Decision = { verb: Verb,
/**
 * The monsters that it is about.
 */
keys: Array<string>,
/**
 * Without one, `accept` and `keep` are about all their open findings.
 */
field?: string | null,
/**
 * They are about only the findings of this rule, and of these kinds.
 */
rule?: string | null, kinds?: Array<Kind> | null, text?: string | null,
/**
 * The browser's tab, which can undo only its own decisions.
 */
tab?: string | null, };

type CheckPage = { title: string, tolerance: number, matched: number, fromAlmanac: number,
/**
 * The fields that are plotted.
 */
levels: Array<string>, summary: Array<FieldSummary>, contradictions: Array<Contradiction>, monsters: Array<Checked>, };

type Checked = { ids: Array<number>, theirIds: Array<number>, name: string | null, theirName: string | null, level: number | null, values: Array<[string, Shown, Shown, Shown | null, [number, number] | null, boolean, number]>,
/**
 * For each of the values, where ours stands if it differs.
 */
places: Array<Array<string>>, conflicts: Array<string>, };

type FieldSummary = { field: string, compared: number, exact: number, withinTolerance: number, inInterval: number | null, medianError: number | null, };

type Contradiction = { name: string | null, theirId: number | null, fault: string, levels: string, place: string,
/**
 * Places among the page's monsters.
 */
monsters: Array<number>, };
