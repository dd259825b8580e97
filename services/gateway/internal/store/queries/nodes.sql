-- name: NodeList :many
-- expiries has the time at which each sandboxd's registration ends, or has ended, the latest first.
SELECT n.id, n.name, n.provider, n.capacity, n.draining, held.computers, held.busy, parked.disks, parked.bytes,
       ARRAY(SELECT v.address FROM turnstead.node_servers v WHERE v.node_id = n.id AND v.expires_at > now() ORDER BY 1)::text[] AS servers,
       ARRAY(SELECT v.expires_at FROM turnstead.node_servers v WHERE v.node_id = n.id ORDER BY 1 DESC)::timestamptz[] AS expiries
FROM turnstead.nodes n, LATERAL (
    SELECT count(*)::integer AS computers, count(b.run_id)::integer AS busy
    FROM turnstead.computers c LEFT JOIN turnstead.bindings b ON b.session_uid = c.session_uid
    WHERE c.node_id = n.id AND c.retired_at IS NULL
) AS held, LATERAL (
    SELECT count(*)::integer AS disks, coalesce(sum(k.size_bytes), 0)::bigint AS bytes
    FROM turnstead.disks d JOIN turnstead.checkpoints k ON k.id = d.checkpoint_id
    WHERE d.node_id = n.id AND d.retired_at IS NULL
      AND NOT EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name AND c.retired_at IS NULL)
) AS parked
WHERE CASE WHEN @id::text = '' THEN true ELSE n.id = @id END
  AND CASE WHEN @first_page::boolean THEN true ELSE (n.name, n.id) > (@after_name::text, @after_id::text) END
ORDER BY n.name, n.id
LIMIT @max_rows;

-- name: ComputerList :many
SELECT c.name, c.node_id, c.session_id, c.created_at, coalesce(s.user_id, p.user_id, '')::text AS user_id,
       (CASE WHEN c.spare THEN 'spare' WHEN p.name = '' THEN 'terminal' WHEN p.name IS NOT NULL THEN 'preview' WHEN s.status = 'paused' THEN 'paused'
             WHEN b.run_id IS NOT NULL THEN 'running' ELSE 'warm' END)::text AS use
FROM turnstead.computers c
LEFT JOIN turnstead.sessions s ON s.uid = c.session_uid
LEFT JOIN turnstead.bindings b ON b.session_uid = c.session_uid
LEFT JOIN turnstead.previews p ON p.uid = c.session_uid
WHERE c.retired_at IS NULL AND c.name > @after_name::text
ORDER BY c.name LIMIT @max_rows;
