package runs_test

import (
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
	"github.com/turnstead/turnstead/internal/runs/runstest"
)

func TestReplicasMigrateACustomSchemaTogether(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.cfg.DatabaseSchema = "my-app"
	dbs := make([]*postgres.DB, 6)
	must(t, race(len(dbs), func(i int) (err error) {
		dbs[i], err = postgres.Open(t.Context(), r.cfg, pgtest.Log(t))
		if err == nil {
			t.Cleanup(dbs[i].Close)
		}
		return err
	})...)
	for _, db := range dbs {
		equal(t, "installation", db.Installation, dbs[0].Installation)
	}
	custom := r.on(dbs[0])
	custom.start("s").Append(runstest.Text("a")).Publish("a")
	equal(t, "runs in the custom schema", value[int](r, `SELECT count(*) FROM "my-app".runs WHERE status = 'completed'`), 1)
	equal(t, "runs in the default schema", r.count("runs"), 0)
}

func TestNewerAndForeignSchemasAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.exec(`INSERT INTO turnstead.migrations (version) VALUES (999);
		CREATE SCHEMA shop; CREATE TABLE shop.orders (id integer);
		CREATE SCHEMA framework; CREATE TABLE framework.migrations (version integer)`)
	_, err := r.db.Enqueue(t.Context(), submission("s", ""))
	refused(t, err, failure.SchemaMismatch, "upgrade Turnstead")
	for schema, remedy := range map[string]string{"turnstead": "upgrade Turnstead", "shop": "set database_schema", "framework": "set database_schema"} {
		r.cfg.DatabaseSchema = schema
		_, err := postgres.Open(t.Context(), r.cfg, pgtest.Log(t))
		refused(t, err, failure.SchemaMismatch, remedy)
	}
}
