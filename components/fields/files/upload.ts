import type { Upload } from "@/server/shared/imports";
import { noticeInProblem } from "../../ui/problem";

interface UploadOptions {
  /** Under /api/v1. */
  route?: string;
  signal: AbortSignal;
  onProgress(bytes: number): void;
  /** What to say when the server names no cause. */
  failureText: string;
}

/** Uploads through XMLHttpRequest, because `fetch` cannot tell how much has been sent. */
export function uploadFile(
  file: File,
  { route = "/uploads", signal, onProgress, failureText }: UploadOptions,
): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/v1${route}?${new URLSearchParams({ fileName: file.name })}`);
    request.setRequestHeader("content-type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      if (request.status >= 200 && request.status < 300) resolve(request.response);
      else reject(noticeInProblem(request.response) ?? new Error(failureText));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
