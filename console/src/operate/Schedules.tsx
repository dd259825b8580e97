import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useAction, usePages } from "../lib/client";
import { href, navigate } from "../lib/router";
import { useAgents } from "../sessions/agents";
import { confirm, Dialog } from "../ui/Dialog";
import { Field, Select, TextArea } from "../ui/Form";
import { List, Page } from "../ui/Page";
import { Empty, Problem } from "../ui/States";
import { Status, Time } from "../ui/Status";

const schedules = api.ScheduleService.method;

export default function Schedules() {
  const { can } = useAccess();
  const list = usePages(schedules.listSchedules, {}, (page) => page.schedules, { everyMs: 15_000 });
  const [editing, setEditing] = useState<api.Schedule | "new">();
  const act = useAction();
  const canWrite = can("schedules:write");

  const runNow = ({ id }: api.Schedule) => act.mutate(async () => navigate(href(["sessions", (await client.call(schedules.runSchedule, { scheduleId: id })).sessionId])));
  const toggle = ({ id, paused }: api.Schedule) => act.mutate(() => (paused ? client.call(schedules.resumeSchedule, { scheduleId: id }) : client.call(schedules.pauseSchedule, { scheduleId: id })));
  const remove = ({ id }: api.Schedule) =>
    confirm({ title: "Delete this schedule?", consequence: "The runs that it has made stay.", verb: "Delete", action: () => client.call(schedules.deleteSchedule, { scheduleId: id }) });
  const add = canWrite && (
    <button className="primary" onClick={() => setEditing("new")}>
      <Plus /> New schedule
    </button>
  );

  return (
    <Page title="Schedules" actions={add}>
      <Problem error={act.error} />
      <List
        label="Schedules"
        query={list}
        keyOf={(schedule) => schedule.id}
        empty={<Empty title="No schedules">A schedule gives an agent the same task at set times.</Empty>}
        columns={[
          [
            "Schedule",
            (schedule) => (
              <>
                <strong className="name">{schedule.name || schedule.message}</strong>
                <p className="muted small">{schedule.agentId}</p>
                {schedule.lastError && <p className="bad small">The last time made no run: {schedule.lastError}</p>}
              </>
            ),
          ],
          [
            "When",
            (schedule) => (
              <span>
                <code>{schedule.cron}</code> <span className="muted small">{schedule.timeZone}</span>
              </span>
            ),
          ],
          ["Next", (schedule) => (schedule.paused ? <Status>paused</Status> : <Time of={schedule.nextTime} />)],
          [
            "",
            (schedule) => (
              <>
                {canWrite && <button disabled={act.isPending} onClick={() => runNow(schedule)}>Run now</button>}
                {canWrite && <button onClick={() => toggle(schedule)}>{schedule.paused ? "Resume" : "Pause"}</button>}
                {canWrite && <button onClick={() => setEditing(schedule)}>Edit</button>}
                {can("schedules:delete") && <button onClick={() => remove(schedule)}>Delete</button>}
              </>
            ),
          ],
        ]}
      />
      {editing && <ScheduleDialog old={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function ScheduleDialog({ old, onClose }: { old?: api.Schedule; onClose: () => void }) {
  const agents = useAgents().data;
  const paths = ["name", "agent_id", "message", "cron", "time_zone", "session_id", "overlap"];
  const save = (schedule: Record<string, string>) =>
    old ? client.call(schedules.updateSchedule, { scheduleId: old.id, schedule, updateMask: { paths } }) : client.call(schedules.createSchedule, { schedule });
  return (
    <Dialog title={old ? "Edit the schedule" : "New schedule"} verb="Save" onSubmit={save} onClose={onClose}>
      <Field label="Name" name="name" defaultValue={old?.name} />
      {agents ? (
        <Select label="Agent" name="agentId" defaultValue={old?.agentId} options={[...new Set([...agents.map((agent) => agent.id), ...(old ? [old.agentId] : [])])]} />
      ) : (
        <Field label="Agent" name="agentId" required defaultValue={old?.agentId} />
      )}
      <TextArea label="Message" name="message" rows={3} required defaultValue={old?.message} />
      <div className="row wrap top">
        <Field label="When" name="cron" className="mono" required defaultValue={old?.cron} placeholder="30 9 * * mon-fri" hint="Cron's five fields, or @daily" />
        <Field label="Time zone" name="timeZone" defaultValue={old?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone} />
      </div>
      <Field label="Session" name="sessionId" defaultValue={old?.sessionId} placeholder="A new one each time" />
      <Select label="If the last run has not ended" name="overlap" defaultValue={old?.overlap} options={[["skip", "Skip this time"], ["run", "Run anyway"]]} />
    </Dialog>
  );
}
