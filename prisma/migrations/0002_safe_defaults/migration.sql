-- AlterTable
ALTER TABLE "Audience" ADD COLUMN     "holdoutIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "holdoutOf" TEXT,
ADD COLUMN     "lockedAt" TIMESTAMPTZ(3),
ADD COLUMN     "lockedBy" TEXT;

-- AlterTable
ALTER TABLE "ChangeSet" ADD COLUMN     "optOutState" TEXT,
ADD COLUMN     "targetId" INTEGER NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "Delivery" ADD COLUMN     "approved" JSONB,
ADD COLUMN     "growthBound" DOUBLE PRECISION DEFAULT 2,
ADD COLUMN     "hold" JSONB,
ADD COLUMN     "shrinkBound" DOUBLE PRECISION DEFAULT 0.5,
ADD COLUMN     "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP;

-- AlterTable
ALTER TABLE "EventName" ADD COLUMN     "personal" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "Holding" ADD COLUMN     "gaps" INTEGER[] DEFAULT ARRAY[]::INTEGER[];

-- AlterTable
ALTER TABLE "IdentifierLayer" ADD COLUMN     "screenedFor" INTEGER,
ADD COLUMN     "small" TEXT;

-- AlterTable
ALTER TABLE "ImportUndo" ADD COLUMN     "named" INTEGER,
ADD COLUMN     "ownBatch" INTEGER;

-- AlterTable
ALTER TABLE "Package" ADD COLUMN     "optOutState" TEXT;

-- AlterTable
ALTER TABLE "PackageLink" ALTER COLUMN "tokenHash" DROP NOT NULL,
ALTER COLUMN "tokenEncrypted" DROP NOT NULL;

-- AlterTable
ALTER TABLE "Snapshot" ADD COLUMN     "chosenHoldoutIds" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Source" ADD COLUMN     "compareAt" TIMESTAMPTZ(3),
ADD COLUMN     "comparison" JSONB;

-- AlterTable
ALTER TABLE "SuppressionChange" ADD COLUMN     "matched" BIGINT;

-- AlterTable
ALTER TABLE "Tag" ADD COLUMN     "inputIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
ADD COLUMN     "order" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "originIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
ADD COLUMN     "personalMark" BOOLEAN,
ADD COLUMN     "repeatedIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
ADD COLUMN     "whenMerged" TEXT NOT NULL DEFAULT 'survivor';

-- AlterTable
ALTER TABLE "TagLayer" ADD COLUMN     "small" TEXT;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN     "formerEventBatches" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "grouping" JSONB,
ADD COLUMN     "pausedAt" TIMESTAMPTZ(3),
ADD COLUMN     "screenedCodeEnd" BIGINT NOT NULL DEFAULT 0,
ADD COLUMN     "screenedFor" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "screenings" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "Destination" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "secrets" TEXT NOT NULL,
    "secretKeys" TEXT[],
    "tokens" TEXT,
    "needsApproval" BOOLEAN NOT NULL DEFAULT false,
    "throttledUntil" TIMESTAMPTZ(3),
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Destination_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Sync" (
    "id" TEXT NOT NULL,
    "outputId" TEXT NOT NULL,
    "destinationId" TEXT NOT NULL,
    "remote" JSONB NOT NULL,
    "hasAskedRemote" BOOLEAN NOT NULL DEFAULT false,
    "remoteKey" TEXT NOT NULL,
    "ownsDelivery" BOOLEAN NOT NULL DEFAULT false,
    "sendsChanges" BOOLEAN NOT NULL DEFAULT false,
    "fileNames" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "revision" INTEGER NOT NULL DEFAULT 0,
    "isPaused" BOOLEAN NOT NULL DEFAULT false,
    "isEmptying" BOOLEAN NOT NULL DEFAULT false,
    "wantsResend" BOOLEAN NOT NULL DEFAULT false,
    "wantsToGiveUp" BOOLEAN NOT NULL DEFAULT false,
    "isApproved" BOOLEAN NOT NULL,
    "afterSnapshotId" INTEGER NOT NULL DEFAULT 0,
    "packageId" TEXT,
    "stamp" TEXT,
    "cleanOf" INTEGER NOT NULL,
    "erasuresAtRestore" INTEGER,
    "members" INTEGER NOT NULL DEFAULT 0,
    "rejectionsId" INTEGER,
    "rejected" INTEGER NOT NULL DEFAULT 0,
    "refusedRemovals" INTEGER NOT NULL DEFAULT 0,
    "renewedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "status" JSONB,
    "statusAt" TIMESTAMPTZ(3),
    "jobId" TEXT,
    "createdBy" TEXT NOT NULL,
    "creatorId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Sync_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SyncKey" (
    "syncId" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "key" TEXT NOT NULL,

    CONSTRAINT "SyncKey_pkey" PRIMARY KEY ("syncId","digest","key")
);

-- CreateTable
CREATE TABLE "SyncRun" (
    "jobId" TEXT NOT NULL,
    "syncId" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "added" INTEGER NOT NULL DEFAULT 0,
    "removed" INTEGER NOT NULL DEFAULT 0,
    "changed" INTEGER NOT NULL DEFAULT 0,
    "rejected" INTEGER NOT NULL DEFAULT 0,
    "reasons" JSONB NOT NULL DEFAULT '[]',
    "outcome" JSONB,
    "status" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SyncRun_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "SyncPlan" (
    "linesId" INTEGER NOT NULL,
    "syncId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'sending',
    "inFlight" INTEGER NOT NULL,
    "cleanOf" INTEGER NOT NULL,
    "doubtfulUntil" TIMESTAMPTZ(3),
    "dueAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SyncPlan_pkey" PRIMARY KEY ("linesId")
);

-- CreateTable
CREATE TABLE "SyncBatch" (
    "planId" INTEGER NOT NULL,
    "start" INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    "rejections" JSONB NOT NULL DEFAULT '[]',
    "receipts" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "hasFailed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "SyncBatch_pkey" PRIMARY KEY ("planId","end")
);

-- CreateTable
CREATE TABLE "TagHistory" (
    "tagId" INTEGER NOT NULL,
    "keptDays" INTEGER NOT NULL,
    "since" INTEGER NOT NULL,
    "openedOn" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "TagHistory_pkey" PRIMARY KEY ("tagId")
);

-- CreateTable
CREATE TABLE "TagDay" (
    "id" SERIAL NOT NULL,
    "tagId" INTEGER NOT NULL,
    "day" INTEGER NOT NULL,
    "isWhole" BOOLEAN NOT NULL,
    "shape" TEXT NOT NULL,

    CONSTRAINT "TagDay_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TagDayLayer" (
    "dayId" INTEGER NOT NULL,
    "tagId" INTEGER NOT NULL,
    "versionId" INTEGER NOT NULL,

    CONSTRAINT "TagDayLayer_pkey" PRIMARY KEY ("dayId","versionId")
);

-- CreateTable
CREATE TABLE "Merge" (
    "id" TEXT NOT NULL,
    "batch" INTEGER NOT NULL,
    "lastBatch" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "by" TEXT[],
    "fileName" TEXT,
    "users" INTEGER NOT NULL,
    "jobId" TEXT,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "undoneBy" TEXT,
    "undoneAt" TIMESTAMPTZ(3),

    CONSTRAINT "Merge_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "MergeReport" (
    "jobId" TEXT NOT NULL,
    "isRule" BOOLEAN NOT NULL,
    "hasMerged" BOOLEAN NOT NULL,
    "content" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "MergeReport_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "IdentityRule" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "by" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "mostSharing" INTEGER NOT NULL DEFAULT 5,
    "largestGroup" INTEGER NOT NULL DEFAULT 20,
    "stamp" TEXT,
    "ranAt" TIMESTAMPTZ(3),
    "tookMs" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "IdentityRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BlockedValue" (
    "id" SERIAL NOT NULL,
    "type" TEXT NOT NULL,
    "digests" TEXT[],
    "hint" TEXT NOT NULL,
    "note" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "BlockedValue_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "DifferentUsers" (
    "id" SERIAL NOT NULL,
    "low" BIGINT NOT NULL,
    "high" BIGINT NOT NULL,
    "note" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "DifferentUsers_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LookupFile" (
    "name" TEXT NOT NULL,
    "copy" JSONB NOT NULL,
    "rows" INTEGER NOT NULL,
    "fileName" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "loadedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "LookupFile_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Trim" (
    "linesId" INTEGER NOT NULL,
    "packageId" TEXT NOT NULL,
    "optOutState" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "figures" JSONB NOT NULL,
    "files" JSONB NOT NULL,
    "isCurrent" BOOLEAN NOT NULL,
    "servedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Trim_pkey" PRIMARY KEY ("linesId")
);

-- CreateTable
CREATE TABLE "PriorityGroup" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PriorityGroup_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Place" (
    "groupId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "sourceId" TEXT NOT NULL,
    "cap" INTEGER,
    "audienceId" TEXT NOT NULL,

    CONSTRAINT "Place_pkey" PRIMARY KEY ("groupId","position")
);

-- CreateTable
CREATE TABLE "LedgerEntry" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL DEFAULT '',
    "batch" INTEGER,
    "jobId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "LedgerEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ConsentMark" (
    "preset" TEXT NOT NULL,
    "rule" JSONB NOT NULL,
    "setKey" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "consenting" JSONB NOT NULL,
    "ever" JSONB NOT NULL,

    CONSTRAINT "ConsentMark_pkey" PRIMARY KEY ("preset")
);

-- CreateTable
CREATE TABLE "Recipe" (
    "tagId" INTEGER NOT NULL,
    "definition" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "jobId" TEXT,
    "readAt" TIMESTAMPTZ(3),
    "refreshedAt" TIMESTAMPTZ(3),
    "stamp" TEXT,
    "triedStamp" TEXT,

    CONSTRAINT "Recipe_pkey" PRIMARY KEY ("tagId")
);

-- CreateIndex
CREATE UNIQUE INDEX "Destination_foldedName_key" ON "Destination"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "Sync_jobId_key" ON "Sync"("jobId");

-- CreateIndex
CREATE INDEX "Sync_outputId_idx" ON "Sync"("outputId");

-- CreateIndex
CREATE UNIQUE INDEX "Sync_destinationId_remoteKey_key" ON "Sync"("destinationId", "remoteKey");

-- CreateIndex
CREATE INDEX "SyncRun_syncId_createdAt_idx" ON "SyncRun"("syncId", "createdAt");

-- CreateIndex
CREATE INDEX "SyncPlan_syncId_idx" ON "SyncPlan"("syncId");

-- CreateIndex
CREATE INDEX "TagDay_tagId_day_idx" ON "TagDay"("tagId", "day");

-- CreateIndex
CREATE INDEX "TagDayLayer_tagId_versionId_idx" ON "TagDayLayer"("tagId", "versionId");

-- CreateIndex
CREATE UNIQUE INDEX "Merge_batch_key" ON "Merge"("batch");

-- CreateIndex
CREATE UNIQUE INDEX "Merge_jobId_key" ON "Merge"("jobId");

-- CreateIndex
CREATE UNIQUE INDEX "DifferentUsers_low_high_key" ON "DifferentUsers"("low", "high");

-- CreateIndex
CREATE INDEX "Trim_packageId_idx" ON "Trim"("packageId");

-- CreateIndex
CREATE UNIQUE INDEX "PriorityGroup_foldedName_key" ON "PriorityGroup"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "Place_audienceId_key" ON "Place"("audienceId");

-- CreateIndex
CREATE UNIQUE INDEX "LedgerEntry_key_key" ON "LedgerEntry"("key");

-- CreateIndex
CREATE INDEX "IdentifierLayer_versionId_idx" ON "IdentifierLayer"("versionId");

-- CreateIndex
CREATE INDEX "IdentifierLayer_retiredAt_idx" ON "IdentifierLayer"("retiredAt");

-- CreateIndex
CREATE INDEX "Job_kind_finishedAt_idx" ON "Job"("kind", "finishedAt");

-- CreateIndex
CREATE INDEX "TagLayer_versionId_field_idx" ON "TagLayer"("versionId", "field");

-- CreateIndex
CREATE INDEX "TagLayer_retiredAt_idx" ON "TagLayer"("retiredAt");

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_id_fkey" FOREIGN KEY ("id") REFERENCES "PackageLink"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_outputId_fkey" FOREIGN KEY ("outputId") REFERENCES "Output"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_destinationId_fkey" FOREIGN KEY ("destinationId") REFERENCES "Destination"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_packageId_fkey" FOREIGN KEY ("packageId") REFERENCES "Package"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_rejectionsId_fkey" FOREIGN KEY ("rejectionsId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Sync" ADD CONSTRAINT "Sync_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncKey" ADD CONSTRAINT "SyncKey_syncId_fkey" FOREIGN KEY ("syncId") REFERENCES "Sync"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncRun" ADD CONSTRAINT "SyncRun_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncRun" ADD CONSTRAINT "SyncRun_syncId_fkey" FOREIGN KEY ("syncId") REFERENCES "Sync"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncPlan" ADD CONSTRAINT "SyncPlan_linesId_fkey" FOREIGN KEY ("linesId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncPlan" ADD CONSTRAINT "SyncPlan_syncId_fkey" FOREIGN KEY ("syncId") REFERENCES "Sync"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncPlan" ADD CONSTRAINT "SyncPlan_runId_fkey" FOREIGN KEY ("runId") REFERENCES "SyncRun"("jobId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SyncBatch" ADD CONSTRAINT "SyncBatch_planId_fkey" FOREIGN KEY ("planId") REFERENCES "SyncPlan"("linesId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagHistory" ADD CONSTRAINT "TagHistory_tagId_fkey" FOREIGN KEY ("tagId") REFERENCES "Tag"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagDay" ADD CONSTRAINT "TagDay_tagId_fkey" FOREIGN KEY ("tagId") REFERENCES "TagHistory"("tagId") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagDayLayer" ADD CONSTRAINT "TagDayLayer_dayId_fkey" FOREIGN KEY ("dayId") REFERENCES "TagDay"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagDayLayer" ADD CONSTRAINT "TagDayLayer_tagId_versionId_fkey" FOREIGN KEY ("tagId", "versionId") REFERENCES "TagLayer"("tagId", "versionId") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Trim" ADD CONSTRAINT "Trim_linesId_fkey" FOREIGN KEY ("linesId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Trim" ADD CONSTRAINT "Trim_packageId_fkey" FOREIGN KEY ("packageId") REFERENCES "Package"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Place" ADD CONSTRAINT "Place_groupId_fkey" FOREIGN KEY ("groupId") REFERENCES "PriorityGroup"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Place" ADD CONSTRAINT "Place_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- Conversions of stored data

-- Add and remove files led to the edition that their package has.
UPDATE "ChangeSet" SET "targetId" = coalesce(package.edition, 0)
FROM "Package" package WHERE package.id = "packageId";

UPDATE "Delivery" SET "updatedAt" = "createdAt";

UPDATE "Workspace" SET "formerEventBatches" = "eventBatches";

-- The ledger begins with what is there. A workspace and its backups must come to the same keys.
INSERT INTO "LedgerEntry" (key, kind, subject, batch, "jobId", "createdAt")
SELECT concat(kind, '-', batch, '-', round(extract(epoch FROM at) * 1000)), kind, subject, batch, "jobId", at
FROM (
  SELECT action AS kind, "idType" AS subject, id AS batch, NULL AS "jobId", "committedAt" AS at
  FROM "SuppressionChange" WHERE "committedAt" IS NOT NULL
  UNION ALL
  SELECT 'erase', '', batch, "jobId", "createdAt" FROM "Erasure"
) entries ORDER BY at, batch;

-- The holdouts of each delivery. For one that was deleted, only the audit log still says which they were.
CREATE TEMPORARY TABLE holdouts ON COMMIT DROP AS
SELECT "deliveryId", "audienceId" FROM "Arm" WHERE holdout
UNION
SELECT delivery."subjectId", audience.id
FROM "AuditEntry" delivery
CROSS JOIN jsonb_array_elements(CASE WHEN delivery.action = 'delivery.create' THEN delivery.after -> 'arms' END) arm
JOIN "AuditEntry" made ON made.action = 'audience.create'
  AND made.after -> 'origin' ->> 'deliveryId' = delivery."subjectId"
  AND made.after ->> 'name' = concat(delivery.after ->> 'name', ' · ', arm ->> 'name')
  AND made.id < delivery.id
JOIN "Audience" audience ON audience.id = made."subjectId" AND audience."membersId" IS NOT NULL
WHERE (arm ->> 'holdout')::boolean;

UPDATE "Audience" SET "holdoutOf" = id WHERE id IN (SELECT "audienceId" FROM holdouts);
UPDATE "Audience" copy SET "holdoutOf" = holdout.id FROM "Audience" holdout
WHERE holdout."holdoutOf" = holdout.id AND copy."membersId" = holdout."membersId" AND copy.id <> holdout.id;

UPDATE "Snapshot" SET "holdoutIds" = ARRAY(
  SELECT unnest("holdoutIds") UNION SELECT "audienceId" FROM holdouts WHERE "deliveryId" = series);

-- Arms, their copies and saved snapshots say where they came from.
UPDATE "Audience" audience SET "holdoutIds" = ARRAY(
  SELECT holdout FROM "AudienceVersion" version
  CROSS JOIN LATERAL (
    SELECT "audienceId" AS holdout FROM holdouts WHERE "deliveryId" = version.origin ->> 'deliveryId'
    UNION
    SELECT unnest(snapshot."holdoutIds") FROM "Snapshot" snapshot
    WHERE snapshot."versionId"::text = version.origin ->> 'snapshotId' OR snapshot.series = version.origin ->> 'deliveryId'
  ) behind
  WHERE version."audienceId" = audience.id AND holdout <> audience.id
  GROUP BY holdout)
WHERE "membersId" IS NOT NULL;

-- Conversions of stored data

-- A lookalike is as secret as the tags that its model weighed, and so is whatever was made from it.
DO $weighed_tags$
BEGIN
  -- Until now its tags were those of its seed, pool and negatives, which stay its defining ones.
  UPDATE "AudienceVersion" version
  SET origin = origin || jsonb_build_object('tagIds', coalesce(audience."tagIds", '{}'), 'eventKeys', '[]'::jsonb)
  FROM "Audience" audience
  WHERE audience.id = version."audienceId" AND origin->>'type' = 'lookalike' AND origin->'tagIds' IS NULL;

  CREATE TEMPORARY TABLE weighed AS
  WITH RECURSIVE
    rules (owner, rule) AS (
      SELECT "audienceId", rule FROM "AudienceVersion" WHERE rule IS NOT NULL
      UNION ALL
      SELECT 'tag ' || lower(key), definition FROM "Tag" WHERE definition IS NOT NULL
    ),
    feeds (source, target) AS (
      SELECT jsonb_path_query(rule, '$.**.audience') #>> '{}', owner FROM rules
      UNION
      SELECT 'tag ' || lower(jsonb_path_query(rule, '$.**.tag') #>> '{}'), owner FROM rules
      UNION
      SELECT delivery."audienceId", version."audienceId"
      FROM "AudienceVersion" version JOIN "Delivery" delivery ON delivery.id = origin->>'deliveryId'
      UNION
      SELECT snapshot."audienceId", version."audienceId"
      FROM "AudienceVersion" version JOIN "Snapshot" snapshot ON snapshot."versionId"::text = origin->>'snapshotId'
      UNION
      SELECT unnest(model."audienceIds"), version."audienceId"
      FROM "AudienceVersion" version JOIN "LookalikeModel" model ON model.id = origin->>'modelId'
    ),
    reached (id, tag) AS (
      SELECT version."audienceId", tag.id
      FROM "AudienceVersion" version
      LEFT JOIN "LookalikeModel" model ON model.id = origin->>'modelId'
      JOIN "Tag" tag ON CASE
        WHEN model.id IS NOT NULL THEN model.weights @> jsonb_build_array(jsonb_build_object('id', tag.id))
        -- The model has been deleted, so every tag that it could have weighed counts.
        ELSE tag.definition IS NULL AND tag."createdAt" <= version."createdAt"
          AND coalesce(least(tag."restrictedAt", tag."deletedAt") > version."createdAt", true)
      END
      WHERE origin->>'type' = 'lookalike'
      UNION
      SELECT target, tag FROM reached JOIN feeds ON source = id
    )
  SELECT id, array_agg(tag) AS tags FROM reached GROUP BY id;

  UPDATE "Audience" own SET "tagIds" = ARRAY(SELECT DISTINCT unnest("tagIds" || tags))
  FROM weighed WHERE weighed.id = own.id AND own."membersId" IS NOT NULL;
  UPDATE "Snapshot" SET "tagIds" = ARRAY(SELECT DISTINCT unnest("tagIds" || tags))
  FROM weighed WHERE weighed.id = "audienceId";
  UPDATE "Package" SET "tagIds" = ARRAY(SELECT DISTINCT unnest("tagIds" || tags))
  FROM weighed WHERE weighed.id = "audienceId";
  DROP TABLE weighed;
END
$weighed_tags$;

-- Audiences and deliveries are tasks. A run that is under way or has failed gets a record, so that it is followed and tried again.
CREATE TEMPORARY TABLE unsettled ON COMMIT DROP AS
SELECT coalesce('delivery:' || schedule."deliveryId", 'audience:' || schedule."audienceId") AS task,
  schedule.cron, schedule."lastDueAt", schedule.failures, job.id AS job, job."createdAt" AS at
FROM "Schedule" schedule JOIN "Job" job ON job.id = schedule."jobId"
WHERE (schedule.cron IS NOT NULL OR schedule."onChange") AND job.state IN ('queued', 'running', 'failed');

INSERT INTO "Task" (id, cron, "lastDueAt") SELECT task, cron, "lastDueAt" FROM unsettled;
INSERT INTO "TaskRun" (id, "taskId", cause, state, start, "end", attempts, "jobId", "createdAt")
SELECT job, task, 'schedule', 'running', at - interval '1 day', at, failures + 1, job, at FROM unsettled;
