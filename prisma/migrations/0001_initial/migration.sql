-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateTable
CREATE TABLE "Audience" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "version" INTEGER NOT NULL,
    "rule" JSONB,
    "membersId" INTEGER,
    "tagIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "savedCount" BIGINT NOT NULL,
    "savedBy" TEXT NOT NULL,
    "ownerId" TEXT,
    "labels" TEXT[],
    "archivedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Audience_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AudienceVersion" (
    "audienceId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "rule" JSONB,
    "drawing" JSONB,
    "membersId" INTEGER,
    "origin" JSONB,
    "restoredFrom" INTEGER,
    "count" BIGINT NOT NULL,
    "authorName" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AudienceVersion_pkey" PRIMARY KEY ("audienceId","number")
);

-- CreateTable
CREATE TABLE "AudienceSize" (
    "id" BIGSERIAL NOT NULL,
    "audienceId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "cause" TEXT NOT NULL,
    "stamp" TEXT NOT NULL,
    "setKey" TEXT,
    "count" BIGINT,
    "measuredAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AudienceSize_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" BIGSERIAL NOT NULL,
    "actorId" TEXT NOT NULL,
    "actorName" TEXT NOT NULL,
    "actorKind" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subjectType" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "before" JSONB,
    "after" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" TEXT NOT NULL DEFAULT 'viewer',
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,
    "deactivatedAt" TIMESTAMPTZ(3),
    "signedInAt" TIMESTAMPTZ(3),

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AccountLink" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "issuerId" TEXT,
    "createdBy" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AccountLink_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Credential" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" TIMESTAMPTZ(3),
    "refreshTokenExpiresAt" TIMESTAMPTZ(3),
    "scope" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Credential_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "scopes" TEXT[],
    "accountId" TEXT,
    "creatorId" TEXT NOT NULL,
    "creatorName" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lastUsedAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "audienceId" TEXT NOT NULL,
    "seed" TEXT NOT NULL,
    "limit" INTEGER,
    "excludeDays" INTEGER,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "snapshotId" INTEGER,
    "assignmentsId" INTEGER,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Arm" (
    "deliveryId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "share" INTEGER NOT NULL,
    "holdout" BOOLEAN NOT NULL,
    "expected" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "audienceId" TEXT NOT NULL,

    CONSTRAINT "Arm_pkey" PRIMARY KEY ("deliveryId","position")
);

-- CreateTable
CREATE TABLE "Output" (
    "id" TEXT NOT NULL,
    "deliveryId" TEXT NOT NULL,
    "format" JSONB NOT NULL,
    "arms" INTEGER[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Output_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "EventBatch" (
    "number" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "abandoned" BOOLEAN NOT NULL DEFAULT false,
    "leaseUntil" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "EventBatch_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "EventName" (
    "key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "properties" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "EventName_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "EventImport" (
    "batch" INTEGER NOT NULL,
    "fileName" TEXT NOT NULL,
    "events" BIGINT NOT NULL,
    "eventKeys" TEXT[],
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "removedAt" TIMESTAMPTZ(3),

    CONSTRAINT "EventImport_pkey" PRIMARY KEY ("batch")
);

-- CreateTable
CREATE TABLE "Behaviour" (
    "tagId" INTEGER NOT NULL,
    "definition" JSONB NOT NULL,
    "cron" TEXT,
    "scheduledAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "jobId" TEXT,
    "refreshedAt" TIMESTAMPTZ(3),
    "basis" TEXT,

    CONSTRAINT "Behaviour_pkey" PRIMARY KEY ("tagId")
);

-- CreateTable
CREATE TABLE "Upload" (
    "id" TEXT NOT NULL,
    "fileName" TEXT NOT NULL,
    "bytes" BIGINT NOT NULL,
    "hasQuotes" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Upload_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RejectedRows" (
    "jobId" TEXT NOT NULL,
    "fileKey" TEXT NOT NULL,
    "columns" TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RejectedRows_pkey" PRIMARY KEY ("jobId")
);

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

-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "input" JSONB NOT NULL,
    "actor" JSONB NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'queued',
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "crashes" INTEGER NOT NULL DEFAULT 0,
    "leaseUntil" TIMESTAMPTZ(3),
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "step" JSONB,
    "result" JSONB,
    "error" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LookalikeModel" (
    "id" TEXT NOT NULL,
    "inputs" JSONB NOT NULL,
    "audienceIds" TEXT[],
    "tagIds" INTEGER[],
    "weights" JSONB NOT NULL,
    "report" JSONB NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "LookalikeModel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Metric" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "scheduledAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "jobId" TEXT,
    "result" JSONB,
    "createdBy" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Metric_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RedisCopy" (
    "id" TEXT NOT NULL,
    "metricId" TEXT,
    "connectionId" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "stamp" TEXT,
    "asOf" TIMESTAMPTZ(3),
    "problem" JSONB,
    "isHeld" BOOLEAN NOT NULL DEFAULT false,
    "writer" TEXT,
    "version" INTEGER,
    "leaseUntil" TIMESTAMPTZ(3),

    CONSTRAINT "RedisCopy_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Package" (
    "id" TEXT NOT NULL,
    "audienceId" TEXT NOT NULL,
    "audienceName" TEXT NOT NULL,
    "tagIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "format" JSONB NOT NULL,
    "shaping" JSONB,
    "outputId" TEXT,
    "jobId" TEXT NOT NULL,
    "snapshotId" INTEGER,
    "edition" INTEGER,
    "linesId" INTEGER,
    "figures" JSONB,
    "files" JSONB NOT NULL DEFAULT '[]',
    "warnings" JSONB NOT NULL DEFAULT '[]',
    "cleanOf" INTEGER NOT NULL DEFAULT 0,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "builtAt" TIMESTAMPTZ(3),
    "takenAt" TIMESTAMPTZ(3),
    "expiredAt" TIMESTAMPTZ(3),

    CONSTRAINT "Package_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Exposure" (
    "edition" INTEGER NOT NULL,
    "packageId" TEXT NOT NULL,
    "deliveryId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Exposure_pkey" PRIMARY KEY ("edition")
);

-- CreateTable
CREATE TABLE "PackageLink" (
    "id" TEXT NOT NULL,
    "packageId" TEXT,
    "outputId" TEXT,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "tokenEncrypted" TEXT NOT NULL,
    "userName" TEXT,
    "passwordHash" TEXT,
    "passwordEncrypted" TEXT,
    "expiresAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),
    "generation" INTEGER NOT NULL DEFAULT 0,
    "completedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PackageLink_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PackagePull" (
    "id" TEXT NOT NULL,
    "linkId" TEXT NOT NULL,
    "edition" INTEGER NOT NULL,
    "fileName" TEXT NOT NULL,
    "start" BIGINT NOT NULL,
    "end" BIGINT NOT NULL,
    "finished" BOOLEAN NOT NULL DEFAULT false,
    "pending" BOOLEAN NOT NULL DEFAULT true,
    "userAgent" TEXT NOT NULL,
    "pulledAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PackagePull_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Holding" (
    "linkId" TEXT NOT NULL,
    "linesId" INTEGER NOT NULL,
    "certain" BOOLEAN NOT NULL,
    "replacedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Holding_pkey" PRIMARY KEY ("linkId","linesId")
);

-- CreateTable
CREATE TABLE "ChangeSet" (
    "linesId" INTEGER NOT NULL,
    "linkId" TEXT NOT NULL,
    "packageId" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,
    "since" INTEGER,
    "add" JSONB NOT NULL,
    "remove" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ChangeSet_pkey" PRIMARY KEY ("linesId")
);

-- CreateTable
CREATE TABLE "PresetSettings" (
    "preset" TEXT NOT NULL,
    "options" JSONB NOT NULL DEFAULT '{}',
    "consent" JSONB,

    CONSTRAINT "PresetSettings_pkey" PRIMARY KEY ("preset")
);

-- CreateTable
CREATE TABLE "LooseFile" (
    "key" TEXT NOT NULL,
    "removeAfter" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "LooseFile_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "SuppressionChange" (
    "id" SERIAL NOT NULL,
    "action" TEXT NOT NULL,
    "idType" TEXT NOT NULL,
    "note" TEXT NOT NULL,
    "entries" BIGINT NOT NULL DEFAULT 0,
    "createdBy" TEXT NOT NULL,
    "committedAt" TIMESTAMPTZ(3),

    CONSTRAINT "SuppressionChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Erasure" (
    "number" INTEGER NOT NULL,
    "batch" INTEGER NOT NULL,
    "jobId" TEXT,
    "entries" BIGINT NOT NULL,
    "erased" BIGINT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Erasure_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "QualityRule" (
    "id" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "name" TEXT NOT NULL DEFAULT '',
    "test" JSONB NOT NULL,
    "action" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "cron" TEXT,
    "ranAt" TIMESTAMPTZ(3),
    "basis" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "QualityRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "QualityResult" (
    "id" BIGSERIAL NOT NULL,
    "ruleId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "occasion" TEXT NOT NULL,
    "reason" JSONB NOT NULL,
    "failing" DOUBLE PRECISION,
    "total" DOUBLE PRECISION,
    "share" DOUBLE PRECISION,
    "sample" JSONB,
    "erasures" INTEGER NOT NULL,
    "holdId" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "QualityResult_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "QualityHold" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "subjects" TEXT[],
    "tags" TEXT[],
    "name" TEXT NOT NULL,
    "jobId" TEXT,
    "reason" JSONB NOT NULL,
    "waivers" JSONB NOT NULL DEFAULT '[]',
    "isReleased" BOOLEAN NOT NULL DEFAULT false,
    "heldAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "QualityHold_pkey" PRIMARY KEY ("id")
);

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

-- CreateTable
CREATE TABLE "Workspace" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "identity" TEXT NOT NULL,
    "format" INTEGER NOT NULL,
    "bucketShift" INTEGER NOT NULL,
    "placement" JSONB NOT NULL,
    "timeZone" TEXT NOT NULL,
    "defaultCountry" TEXT,
    "defaultEncoding" TEXT NOT NULL DEFAULT 'utf-8',
    "revision" INTEGER NOT NULL DEFAULT 0,
    "everyoneVersion" INTEGER,
    "everyoneCount" BIGINT NOT NULL DEFAULT 0,
    "rollbacks" INTEGER NOT NULL DEFAULT 0,
    "erasures" INTEGER NOT NULL DEFAULT 0,
    "purged" INTEGER NOT NULL DEFAULT 0,
    "erasedVersion" INTEGER,
    "erasedCount" BIGINT NOT NULL DEFAULT 0,
    "erasureKey" TEXT NOT NULL DEFAULT (gen_random_uuid())::text,
    "suppressedVersion" INTEGER,
    "suppressedBasis" TEXT,
    "retentionDays" INTEGER NOT NULL DEFAULT 30,
    "publishedAt" TIMESTAMPTZ(3),
    "eventBatches" INTEGER NOT NULL DEFAULT 0,
    "eventsAt" TIMESTAMPTZ(3),
    "trackedAt" TIMESTAMPTZ(3),
    "writeDelayMs" INTEGER NOT NULL DEFAULT 0,
    "writeDelayAt" TIMESTAMPTZ(3),
    "synthetic" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Workspace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Snapshot" (
    "versionId" INTEGER NOT NULL,
    "audienceId" TEXT NOT NULL,
    "audienceName" TEXT NOT NULL DEFAULT '',
    "audienceVersion" INTEGER NOT NULL,
    "tagIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "holdoutIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "name" TEXT,
    "cause" TEXT NOT NULL DEFAULT 'package',
    "series" TEXT,
    "previousId" INTEGER,
    "entered" BIGINT,
    "exited" BIGINT,
    "audienceSize" BIGINT NOT NULL DEFAULT 0,
    "excluded" BIGINT NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Snapshot_pkey" PRIMARY KEY ("versionId")
);

-- CreateTable
CREATE TABLE "Schedule" (
    "id" TEXT NOT NULL,
    "audienceId" TEXT,
    "deliveryId" TEXT,
    "cron" TEXT,
    "onChange" BOOLEAN NOT NULL DEFAULT false,
    "lastDueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "stamp" TEXT,
    "jobId" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Schedule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Source" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "origin" JSONB NOT NULL,
    "mapping" JSONB NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "knownKeys" JSONB NOT NULL DEFAULT '[]',
    "jobId" TEXT,
    "loadedAt" TIMESTAMPTZ(3),
    "cron" TEXT,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "problem" JSONB,
    "copy" JSONB,
    "lastTurn" INTEGER NOT NULL DEFAULT 0,
    "position" JSONB,
    "follower" TEXT,
    "leaseUntil" TIMESTAMPTZ(3),
    "watermark" TIMESTAMPTZ(3),
    "changes" BIGINT NOT NULL DEFAULT 0,
    "rate" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "rejected" BIGINT NOT NULL DEFAULT 0,
    "generation" INTEGER,
    "eventKeys" TEXT[],
    "lookup" TEXT,
    "createdBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Source_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SourceFile" (
    "sourceId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "etag" TEXT NOT NULL,

    CONSTRAINT "SourceFile_pkey" PRIMARY KEY ("sourceId","key")
);

-- CreateTable
CREATE TABLE "SourceRejection" (
    "id" BIGSERIAL NOT NULL,
    "sourceId" TEXT NOT NULL,
    "place" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "reason" JSONB NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SourceRejection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Connection" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "foldedName" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "password" TEXT,
    "createdBy" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Connection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tag" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "foldedKey" TEXT,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "category" TEXT NOT NULL DEFAULT '',
    "kind" TEXT NOT NULL,
    "multiple" BOOLEAN NOT NULL DEFAULT false,
    "caseSensitive" BOOLEAN NOT NULL DEFAULT false,
    "dimensions" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "startsAtZero" BOOLEAN NOT NULL DEFAULT false,
    "state" TEXT NOT NULL DEFAULT 'active',
    "ownerId" TEXT,
    "restrictedAt" TIMESTAMPTZ(3),
    "definition" JSONB,
    "labels" JSONB NOT NULL DEFAULT '[]',
    "merges" JSONB NOT NULL DEFAULT '[]',
    "bins" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "source" JSONB NOT NULL,
    "users" BIGINT NOT NULL DEFAULT 0,
    "valueCount" INTEGER NOT NULL DEFAULT 0,
    "loadedAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Tag_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TagLayer" (
    "tagId" INTEGER NOT NULL,
    "versionId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "field" INTEGER NOT NULL,
    "layout" JSONB NOT NULL,
    "retiredAt" TIMESTAMPTZ(3),

    CONSTRAINT "TagLayer_pkey" PRIMARY KEY ("tagId","versionId")
);

-- CreateTable
CREATE TABLE "IdentifierType" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "form" TEXT NOT NULL,
    "hash" TEXT,

    CONSTRAINT "IdentifierType_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IdentifierLayer" (
    "typeId" INTEGER NOT NULL,
    "versionId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "field" INTEGER NOT NULL,
    "retiredAt" TIMESTAMPTZ(3),

    CONSTRAINT "IdentifierLayer_pkey" PRIMARY KEY ("typeId","versionId")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL,
    "cron" TEXT,
    "lastDueAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TaskRun" (
    "id" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'waiting',
    "start" TIMESTAMPTZ(3) NOT NULL,
    "end" TIMESTAMPTZ(3) NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "jobId" TEXT,
    "reason" JSONB,
    "failure" JSONB,
    "isSettled" BOOLEAN NOT NULL DEFAULT false,
    "notBefore" TIMESTAMPTZ(3),
    "yieldedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "TaskRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL,
    "openKey" TEXT,
    "subject" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "severity" TEXT NOT NULL,
    "reason" JSONB NOT NULL,
    "openedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "resolvedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Version" (
    "id" SERIAL NOT NULL,
    "purpose" TEXT NOT NULL,
    "users" BIGINT NOT NULL DEFAULT 0,
    "cleanOf" INTEGER NOT NULL DEFAULT 0,
    "publishedAt" TIMESTAMPTZ(3),
    "keepUntil" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Version_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CodeBatch" (
    "firstCode" BIGINT NOT NULL,
    "size" BIGINT NOT NULL,
    "state" TEXT NOT NULL,
    "leaseUntil" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "CodeBatch_pkey" PRIMARY KEY ("firstCode")
);

-- CreateTable
CREATE TABLE "Webhook" (
    "id" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "secretEncrypted" TEXT NOT NULL,
    "events" TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Webhook_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WebhookCall" (
    "id" TEXT NOT NULL,
    "webhookId" TEXT NOT NULL,
    "eventKey" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ(3) DEFAULT CURRENT_TIMESTAMP,
    "accepted" BOOLEAN NOT NULL DEFAULT false,
    "outcome" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "WebhookCall_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Audience_foldedName_key" ON "Audience"("foldedName");

-- CreateIndex
CREATE INDEX "AudienceVersion_membersId_idx" ON "AudienceVersion"("membersId");

-- CreateIndex
CREATE INDEX "AudienceSize_audienceId_id_idx" ON "AudienceSize"("audienceId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "AudienceSize_audienceId_stamp_key" ON "AudienceSize"("audienceId", "stamp");

-- CreateIndex
CREATE INDEX "AuditEntry_subjectType_subjectId_idx" ON "AuditEntry"("subjectType", "subjectId");

-- CreateIndex
CREATE INDEX "AuditEntry_createdAt_idx" ON "AuditEntry"("createdAt");

-- CreateIndex
CREATE INDEX "AuditEntry_action_idx" ON "AuditEntry"("action");

-- CreateIndex
CREATE INDEX "AuditEntry_actorId_idx" ON "AuditEntry"("actorId");

-- CreateIndex
CREATE UNIQUE INDEX "Account_email_key" ON "Account"("email");

-- CreateIndex
CREATE UNIQUE INDEX "AccountLink_tokenHash_key" ON "AccountLink"("tokenHash");

-- CreateIndex
CREATE UNIQUE INDEX "AccountLink_email_key" ON "AccountLink"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_accountId_idx" ON "Session"("accountId");

-- CreateIndex
CREATE INDEX "Credential_accountId_idx" ON "Credential"("accountId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "ApiKey_hash_key" ON "ApiKey"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "Delivery_foldedName_key" ON "Delivery"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "Arm_audienceId_key" ON "Arm"("audienceId");

-- CreateIndex
CREATE INDEX "Output_deliveryId_idx" ON "Output"("deliveryId");

-- CreateIndex
CREATE INDEX "Job_state_lane_createdAt_idx" ON "Job"("state", "lane", "createdAt");

-- CreateIndex
CREATE INDEX "Job_createdAt_idx" ON "Job"("createdAt");

-- CreateIndex
CREATE INDEX "LookalikeModel_createdAt_idx" ON "LookalikeModel"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Metric_foldedName_key" ON "Metric"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "RedisCopy_metricId_key" ON "RedisCopy"("metricId");

-- CreateIndex
CREATE UNIQUE INDEX "RedisCopy_connectionId_prefix_key" ON "RedisCopy"("connectionId", "prefix");

-- CreateIndex
CREATE INDEX "Package_audienceId_idx" ON "Package"("audienceId");

-- CreateIndex
CREATE INDEX "Package_outputId_createdAt_idx" ON "Package"("outputId", "createdAt");

-- CreateIndex
CREATE INDEX "Package_createdAt_idx" ON "Package"("createdAt");

-- CreateIndex
CREATE INDEX "Exposure_createdAt_idx" ON "Exposure"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "PackageLink_tokenHash_key" ON "PackageLink"("tokenHash");

-- CreateIndex
CREATE INDEX "PackageLink_packageId_idx" ON "PackageLink"("packageId");

-- CreateIndex
CREATE INDEX "PackageLink_outputId_idx" ON "PackageLink"("outputId");

-- CreateIndex
CREATE INDEX "PackagePull_linkId_pulledAt_idx" ON "PackagePull"("linkId", "pulledAt");

-- CreateIndex
CREATE INDEX "ChangeSet_linkId_idx" ON "ChangeSet"("linkId");

-- CreateIndex
CREATE UNIQUE INDEX "Erasure_jobId_key" ON "Erasure"("jobId");

-- CreateIndex
CREATE INDEX "QualityResult_ruleId_subject_id_idx" ON "QualityResult"("ruleId", "subject", "id");

-- CreateIndex
CREATE INDEX "QualityResult_holdId_idx" ON "QualityResult"("holdId");

-- CreateIndex
CREATE UNIQUE INDEX "QualityHold_key_key" ON "QualityHold"("key");

-- CreateIndex
CREATE INDEX "Report_seriesId_idx" ON "Report"("seriesId");

-- CreateIndex
CREATE INDEX "Report_createdAt_idx" ON "Report"("createdAt");

-- CreateIndex
CREATE INDEX "Snapshot_audienceId_idx" ON "Snapshot"("audienceId");

-- CreateIndex
CREATE INDEX "Snapshot_series_versionId_idx" ON "Snapshot"("series", "versionId");

-- CreateIndex
CREATE UNIQUE INDEX "Schedule_audienceId_key" ON "Schedule"("audienceId");

-- CreateIndex
CREATE UNIQUE INDEX "Schedule_deliveryId_key" ON "Schedule"("deliveryId");

-- CreateIndex
CREATE UNIQUE INDEX "Source_foldedName_key" ON "Source"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "Source_lookup_key" ON "Source"("lookup");

-- CreateIndex
CREATE INDEX "SourceRejection_sourceId_id_idx" ON "SourceRejection"("sourceId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Connection_foldedName_key" ON "Connection"("foldedName");

-- CreateIndex
CREATE UNIQUE INDEX "Tag_foldedKey_key" ON "Tag"("foldedKey");

-- CreateIndex
CREATE UNIQUE INDEX "IdentifierType_key_key" ON "IdentifierType"("key");

-- CreateIndex
CREATE INDEX "TaskRun_taskId_createdAt_idx" ON "TaskRun"("taskId", "createdAt");

-- CreateIndex
CREATE INDEX "TaskRun_isSettled_idx" ON "TaskRun"("isSettled");

-- CreateIndex
CREATE UNIQUE INDEX "Alert_openKey_key" ON "Alert"("openKey");

-- CreateIndex
CREATE INDEX "Alert_openedAt_idx" ON "Alert"("openedAt");

-- CreateIndex
CREATE INDEX "CodeBatch_state_idx" ON "CodeBatch"("state");

-- CreateIndex
CREATE INDEX "WebhookCall_dueAt_idx" ON "WebhookCall"("dueAt");

-- CreateIndex
CREATE UNIQUE INDEX "WebhookCall_webhookId_eventKey_key" ON "WebhookCall"("webhookId", "eventKey");

-- AddForeignKey
ALTER TABLE "Audience" ADD CONSTRAINT "Audience_membersId_fkey" FOREIGN KEY ("membersId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Audience" ADD CONSTRAINT "Audience_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "Account"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AudienceVersion" ADD CONSTRAINT "AudienceVersion_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AudienceVersion" ADD CONSTRAINT "AudienceVersion_membersId_fkey" FOREIGN KEY ("membersId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AudienceSize" ADD CONSTRAINT "AudienceSize_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Credential" ADD CONSTRAINT "Credential_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiKey" ADD CONSTRAINT "ApiKey_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_snapshotId_fkey" FOREIGN KEY ("snapshotId") REFERENCES "Snapshot"("versionId") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_assignmentsId_fkey" FOREIGN KEY ("assignmentsId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Arm" ADD CONSTRAINT "Arm_deliveryId_fkey" FOREIGN KEY ("deliveryId") REFERENCES "Delivery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Arm" ADD CONSTRAINT "Arm_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Output" ADD CONSTRAINT "Output_deliveryId_fkey" FOREIGN KEY ("deliveryId") REFERENCES "Delivery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RedisCopy" ADD CONSTRAINT "RedisCopy_metricId_fkey" FOREIGN KEY ("metricId") REFERENCES "Metric"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RedisCopy" ADD CONSTRAINT "RedisCopy_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Package" ADD CONSTRAINT "Package_outputId_fkey" FOREIGN KEY ("outputId") REFERENCES "Output"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Package" ADD CONSTRAINT "Package_snapshotId_fkey" FOREIGN KEY ("snapshotId") REFERENCES "Snapshot"("versionId") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Package" ADD CONSTRAINT "Package_linesId_fkey" FOREIGN KEY ("linesId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PackageLink" ADD CONSTRAINT "PackageLink_packageId_fkey" FOREIGN KEY ("packageId") REFERENCES "Package"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PackageLink" ADD CONSTRAINT "PackageLink_outputId_fkey" FOREIGN KEY ("outputId") REFERENCES "Output"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PackagePull" ADD CONSTRAINT "PackagePull_linkId_fkey" FOREIGN KEY ("linkId") REFERENCES "PackageLink"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Holding" ADD CONSTRAINT "Holding_linkId_fkey" FOREIGN KEY ("linkId") REFERENCES "PackageLink"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Holding" ADD CONSTRAINT "Holding_linesId_fkey" FOREIGN KEY ("linesId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ChangeSet" ADD CONSTRAINT "ChangeSet_linesId_fkey" FOREIGN KEY ("linesId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ChangeSet" ADD CONSTRAINT "ChangeSet_linkId_fkey" FOREIGN KEY ("linkId") REFERENCES "PackageLink"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ChangeSet" ADD CONSTRAINT "ChangeSet_packageId_fkey" FOREIGN KEY ("packageId") REFERENCES "Package"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "QualityResult" ADD CONSTRAINT "QualityResult_ruleId_fkey" FOREIGN KEY ("ruleId") REFERENCES "QualityRule"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "QualityResult" ADD CONSTRAINT "QualityResult_holdId_fkey" FOREIGN KEY ("holdId") REFERENCES "QualityHold"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Snapshot" ADD CONSTRAINT "Snapshot_versionId_fkey" FOREIGN KEY ("versionId") REFERENCES "Version"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Schedule" ADD CONSTRAINT "Schedule_audienceId_fkey" FOREIGN KEY ("audienceId") REFERENCES "Audience"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Schedule" ADD CONSTRAINT "Schedule_deliveryId_fkey" FOREIGN KEY ("deliveryId") REFERENCES "Delivery"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SourceFile" ADD CONSTRAINT "SourceFile_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SourceRejection" ADD CONSTRAINT "SourceRejection_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Tag" ADD CONSTRAINT "Tag_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "Account"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagLayer" ADD CONSTRAINT "TagLayer_tagId_fkey" FOREIGN KEY ("tagId") REFERENCES "Tag"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TagLayer" ADD CONSTRAINT "TagLayer_versionId_fkey" FOREIGN KEY ("versionId") REFERENCES "Version"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IdentifierLayer" ADD CONSTRAINT "IdentifierLayer_typeId_fkey" FOREIGN KEY ("typeId") REFERENCES "IdentifierType"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IdentifierLayer" ADD CONSTRAINT "IdentifierLayer_versionId_fkey" FOREIGN KEY ("versionId") REFERENCES "Version"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TaskRun" ADD CONSTRAINT "TaskRun_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WebhookCall" ADD CONSTRAINT "WebhookCall_webhookId_fkey" FOREIGN KEY ("webhookId") REFERENCES "Webhook"("id") ON DELETE CASCADE ON UPDATE CASCADE;
