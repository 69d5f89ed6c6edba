import { Image } from "@mantine/core";
import Link from "next/link";
import type { ReactNode } from "react";
import classes from "./shell.module.css";

export function Brand(): ReactNode {
  return (
    <Link href="/" className={classes.brand}>
      <Image src="/icon.svg" alt="" w={24} h={24} />
      Corral
    </Link>
  );
}
