import { Image } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "../ui/link";
import classes from "./shell.module.css";

export function Brand(): ReactNode {
  return (
    <Link href="/" className={classes.brand}>
      <Image src="/icon.svg" alt="" w={24} h={24} />
      Corral
    </Link>
  );
}
