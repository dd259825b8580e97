-- A draft has no config here: its run has a copy.
-- name: ComponentGetVersion :one
SELECT c.uid, (c.deleted_at IS NOT NULL)::boolean AS deleted, (v.version IS NOT NULL)::boolean AS published, v.config, v.summary
FROM turnstead.components c
LEFT JOIN turnstead.component_versions v ON v.component_uid = c.uid AND v.version = @version AND v.published
WHERE c.id = @id AND c.user_id = @user_id;

-- An owner's own agent comes before one that all share.
-- name: ComponentFindAgent :one
SELECT uid, user_id, current_version FROM turnstead.components
WHERE id = @id AND user_id IN (@user_id, '') AND type = 'agent' AND current_version > 0 AND deleted_at IS NULL
ORDER BY user_id DESC LIMIT 1;
