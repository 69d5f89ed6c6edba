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
