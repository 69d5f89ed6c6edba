// How sets and layers are written in JSON columns, where an allocation's number is called `version`.

import { z } from "zod";

export const storedSetJson = z.codec(
  z.object({ version: z.int(), users: z.int() }),
  z.object({ allocation: z.int(), users: z.int() }),
  {
    decode: ({ version, users }) => ({ allocation: version, users }),
    encode: ({ allocation, users }) => ({ version: allocation, users }),
  },
);

export const layerJson = z.codec(
  z.object({ version: z.int(), field: z.int() }),
  z.object({ allocation: z.int(), field: z.int() }),
  {
    decode: ({ version, field }) => ({ allocation: version, field }),
    encode: ({ allocation, field }) => ({ version: allocation, field }),
  },
);
