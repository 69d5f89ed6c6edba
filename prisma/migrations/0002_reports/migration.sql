-- CreateTable
CREATE TABLE "Report" (
    "id" TEXT NOT NULL,
    "seriesId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "audienceIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "tagIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "jobId" TEXT NOT NULL,
    "dataVersion" JSONB,
    "measurement" JSONB,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Report_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Report_seriesId_idx" ON "Report"("seriesId");

-- CreateIndex
CREATE INDEX "Report_createdAt_idx" ON "Report"("createdAt");
