"use client";

export { CrashPage as default } from "@/components/shell/failure-pages";
