import { Pagination } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";

interface Paging {
  /** The page's limit and offset, to pass to the query. */
  range: { limit: number; offset: number };
  page: number;
  setPage(page: number): void;
}

export function usePaging(limit: number): Paging {
  const [page, setPage] = useState(1);
  return { range: { limit, offset: (page - 1) * limit }, page, setPage };
}

export function Pager({ paging, total }: { paging: Paging; total: number }): ReactNode {
  const { range, page, setPage } = paging;
  const pages = Math.max(1, Math.ceil(total / range.limit));
  // Deleting the last page's only row takes that page away.
  useEffect(() => {
    if (page > pages) setPage(pages);
  }, [page, pages, setPage]);
  return (
    <Pagination
      size="sm"
      hideWithOnePage
      withControls={false}
      total={pages}
      value={page}
      onChange={setPage}
    />
  );
}
