import { Anchor } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { NodeKind } from "@/server/shared/tasks";
import { useLookups } from "../../../fields/events/lookup-select";
import { Link } from "../../../ui/link";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useNamed } from "./use-named";

interface NodeLinkProps {
  id: string;
  kind: NodeKind;
  name: string;
}

function useAddress({ id, kind, name }: NodeLinkProps): string {
  const key = id.slice(kind.length + 1);
  const tags = useQuery(useTRPC().tags.list.queryOptions(undefined, { enabled: kind === "tag" }))
    .data?.tags;
  const tag = tags?.find((each) => each.name === name)?.key ?? "";
  const lookup = useLookups().find((each) => each.name === name);
  return {
    source: "/data",
    lookup: lookup?.origin === "file" ? "/import/lookups" : "/data",
    identifier: "/tags",
    identity: "/identity",
    tag: `/tags?${new URLSearchParams({ tag })}`,
    event: `/events?${new URLSearchParams({ event: key })}`,
    audience: `/audiences/${key}/details`,
    delivery: `/deliveries/${key}`,
    package: "/packages",
    sync: `/deliveries/syncs/${key}`,
    metric: `/metrics/${key}`,
    check: "/data/quality",
  }[kind];
}

/** The name of something in the lineage graph, which leads to its own page. */
export function NodeLink(props: NodeLinkProps): ReactNode {
  const t = useTranslations("lineage.kinds");
  const named = useNamed();
  return (
    <>
      <Anchor
        component={Link}
        href={useAddress(props)}
        size="sm"
        fw={500}
        style={{ overflowWrap: "anywhere" }}
      >
        {named(props).name}
      </Anchor>
      <Hint>{t(props.kind)}</Hint>
    </>
  );
}
