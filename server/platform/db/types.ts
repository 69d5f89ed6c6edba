import type { Prisma, PrismaClient } from "./generated/client";

export type Database = PrismaClient;

/** PGlite runs one transaction at a time: inside one, using the outer client waits for ever. */
export type Transaction = Prisma.TransactionClient;
