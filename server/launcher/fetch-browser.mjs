// A process of its own, so that the browser arrives while npm installs and the pages build.
import { installFromDebian } from "./browser.mjs";

installFromDebian();
