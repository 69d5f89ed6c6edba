-- CreateTable
CREATE TABLE "ImportUndo" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "jobId" TEXT NOT NULL,
    "fileName" TEXT NOT NULL,
    "newUsers" BIGINT NOT NULL,
    "revision" INTEGER NOT NULL,
    "erasures" INTEGER NOT NULL,
    "before" JSONB NOT NULL,
    "everyone" INTEGER NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ImportUndo_pkey" PRIMARY KEY ("id")
);
