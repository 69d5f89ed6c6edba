// A file's row with too few or too many cells is not copied. Its user has not left the source, though,
// and it may carry a withdrawal of consent, so it is kept aside for as long as the load takes.

import type { Draft } from "#kernel/allocations/draft";
import type { JobContext } from "#kernel/jobs/context";
import { type Copy, createCopyTable } from "#platform/warehouse/copy-table";
import { subjectColumns } from "#shared/sources";
import type { Row } from "../../connectors/rows";
import type { RemoteDefinition } from "../../source-records/read";
import { CopyWriter, keyOf } from "./writer";

export class MisshapenRows {
  private readonly rows = new Map<string, Row>();
  /** The positions of the user's ID, and of the tag in a long table. */
  private readonly subject: number[];

  constructor(private readonly definition: RemoteDefinition) {
    const { origin, mapping } = definition;
    const names = mapping.type === "users" ? subjectColumns(mapping) : [];
    this.subject = names.map((name) => origin.columns.findIndex((column) => column.name === name));
  }

  /** To be told of every row in order, since a later sound row takes a misshapen one's place. */
  note(row: Row, isSound: boolean): void {
    if ((isSound && this.rows.size === 0) || !row[this.subject[0] ?? -1]) return;
    const key = keyOf(this.subject.map((at) => row[at]?.trim()));
    if (isSound) this.rows.delete(key);
    else this.rows.set(key, row);
  }

  /** As a copy with the columns of `like`, which goes when the load ends. Nothing if there are none. */
  async store({ stores, signal }: JobContext, like: Copy, draft: Draft): Promise<Copy | undefined> {
    if (this.rows.size === 0) return undefined;
    const allocation = await draft("copy");
    const copy = { ...like, version: allocation, received: 0, published: 0, voided: [], rows: 0 };
    await createCopyTable(stores.warehouse.home, copy, { signal });
    const writer = await CopyWriter.open(stores, this.definition, copy, 1, signal);
    await writer.add([...this.rows].map(([key, cells]) => ({ key, cells })));
    return writer.finishTurn();
  }
}
