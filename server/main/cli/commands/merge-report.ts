// A merge's report as text.
import type { MergeReport } from "#shared/identity";
import { type Column, formatCount, table } from "../client/terminal";

type Group = MergeReport["largest"][number];

const REASONS = {
  blocked: "blocked",
  placeholder: "a placeholder",
  common: "shared by too many",
  tooLarge: "too large",
  different: "different people",
  undone: "undone before",
} as const;

const GROUP_COLUMNS: readonly Column<Group>[] = [
  { heading: "SIZE", numeric: true, cell: ({ size }) => formatCount(size) },
  {
    heading: "JOINED BY",
    cell: ({ values }) => values.map(({ type, value }) => `${type} ${value}`).join(", ") || "pairs",
  },
  // The last column is not padded, so one long ID does not widen every line.
  { heading: "IDS", cell: ({ ids, size }) => ids.join(", ") + (size > ids.length ? ", …" : "") },
];

function section<Row>(
  title: string,
  rows: readonly Row[],
  columns: readonly Column<Row>[],
): string[] {
  return rows.length > 0 ? ["", `${title}:`, ...table(rows, columns)] : [];
}

export function describeJoined({ sizes, largest }: MergeReport): string[] {
  return [
    ...section("Sizes of the groups", sizes, [
      { heading: "IDS", numeric: true, cell: ({ size }) => formatCount(size) },
      { heading: "GROUPS", numeric: true, cell: ({ groups }) => formatCount(groups) },
    ]),
    ...section("Largest groups, each with its surviving ID first", largest, GROUP_COLUMNS),
  ];
}

export function describeHeld({ heldValues, heldGroups }: MergeReport): string[] {
  return [
    ...section("Values held back", heldValues, [
      { heading: "TYPE", cell: ({ type }) => type },
      { heading: "VALUE", cell: ({ value }) => value },
      { heading: "USERS", numeric: true, cell: ({ users }) => formatCount(users) },
      { heading: "REASON", cell: ({ reason }) => REASONS[reason] },
    ]),
    ...section<MergeReport["heldGroups"][number]>("Groups held back", heldGroups, [
      { heading: "REASON", cell: ({ reason }) => REASONS[reason] },
      ...GROUP_COLUMNS,
    ]),
  ];
}

export function describeEffects({ disagreements, audiences }: MergeReport): string[] {
  return [
    ...section("Tags that disagree", disagreements, [
      { heading: "TAG", cell: ({ key }) => key },
      { heading: "GROUPS", numeric: true, cell: ({ groups }) => formatCount(groups) },
    ]),
    ...section("Audiences that change", audiences, [
      { heading: "AUDIENCE", cell: ({ name }) => name },
      { heading: "BEFORE", numeric: true, cell: ({ before }) => formatCount(before) },
      {
        heading: "AFTER",
        numeric: true,
        cell: ({ after }) => (after === null ? "not known yet" : formatCount(after)),
      },
    ]),
  ];
}
