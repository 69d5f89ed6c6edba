import { Checkbox, Group, NativeSelect } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { HASH_NAMES, hashedTypeKey, hashSchema } from "@/server/shared/identifiers";
import type { Match } from "@/server/shared/matching";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import classes from "./imports.module.css";

/** No raw one of these looks like a digest, so nobody has to say whether they are hashed. */
const KNOWN_BY_SHAPE = ["email", "phone"];

interface MatchFieldsProps {
  match: Match | undefined;
  onChange(match: Match | undefined): void;
}

/** Whether the column that names the users holds their IDs, or identifiers to find them by. */
export function MatchFields({ match, onChange }: MatchFieldsProps): ReactNode {
  const t = useTranslations("imports");
  const types = useIdentifierTypes().data?.types ?? [];
  const [type = ""] = match?.type.split(":") ?? [];
  return (
    <Group align="flex-end" gap="md">
      <NativeSelect
        w={260}
        label={t("match.holds")}
        value={type}
        data={[
          { value: "", label: t("match.userIds") },
          {
            group: t("match.identifiers"),
            items: types.map(({ key, name }) => ({ value: key, label: name })),
          },
        ]}
        onChange={({ currentTarget: { value } }) =>
          onChange(value ? { type: value, create: match?.create ?? false } : undefined)
        }
      />
      {match?.create && !KNOWN_BY_SHAPE.includes(type) && (
        <NativeSelect
          aria-label={t("match.hashing")}
          value={match.type}
          data={[
            { value: type, label: t("columns.notHashed") },
            ...hashSchema.options.map((hash) => ({
              value: hashedTypeKey(type, hash),
              label: t("columns.hashed", { hash: HASH_NAMES[hash] }),
            })),
          ]}
          onChange={({ currentTarget }) => onChange({ ...match, type: currentTarget.value })}
        />
      )}
      {match && (
        <Checkbox
          className={classes.choice}
          label={t("match.create")}
          description={t("match.createHint")}
          checked={match.create}
          onChange={({ currentTarget }) => onChange({ ...match, create: currentTarget.checked })}
        />
      )}
    </Group>
  );
}
