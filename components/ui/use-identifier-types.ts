import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { TRPCClientErrorLike } from "@trpc/client";
import { useTranslations } from "next-intl";
import { useCallback } from "react";
import type { AppRouter } from "@/server/main/http/router";
import { HASH_NAMES, hashedTypeKey, hashSchema, USER_ID_TYPE } from "@/server/shared/identifiers";
import { type Outputs, useTRPC } from "./trpc";

type Listed = Outputs["tags"]["identifierTypes"];

/** The built-in types whose names are ordinary words. The others are the same in every language. */
const TRANSLATED = ["email", "phone", "push_token", "wechat_openid"] as const;

/** An identifier type's name in the reader's language. */
export function useIdentifierName(): (key: string, name: string) => string {
  const t = useTranslations("ui.identifierTypes");
  return useCallback(
    (key, name) => {
      const known = TRANSLATED.find((each) => each === key.split(":")[0]);
      if (!known) return name;
      const hash = hashSchema.options.find((each) => key === hashedTypeKey(known, each));
      return hash ? `${t(known)} (${HASH_NAMES[hash]})` : t(known);
    },
    [t],
  );
}

export function useIdentifierTypes(): UseQueryResult<Listed, TRPCClientErrorLike<AppRouter>> {
  const nameOf = useIdentifierName();
  const select = useCallback(
    ({ types }: Listed) => ({
      types: types.map((type) => ({ ...type, name: nameOf(type.key, type.name) })),
    }),
    [nameOf],
  );
  return useQuery(useTRPC().tags.identifierTypes.queryOptions(undefined, { select }));
}

/** The name of an identifier type, or of the user ID, by its key. */
export function useIdTypeName(): (key: string) => string {
  const t = useTranslations("ui");
  const types = useIdentifierTypes().data?.types;
  return useCallback(
    (key) =>
      key === USER_ID_TYPE ? t("userId") : (types?.find((type) => type.key === key)?.name ?? key),
    [t, types],
  );
}
