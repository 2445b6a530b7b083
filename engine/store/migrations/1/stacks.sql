-- Every id holds its root stack's number in its high bits, so one range of ids is one tree.
-- A body is the JSON of the record of the same name in the tree package.

CREATE TABLE stacks (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE resources (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE operations (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE revisions (id INTEGER PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE batches (
    id        INTEGER PRIMARY KEY,
    operation INTEGER NOT NULL,
    path      TEXT NOT NULL,
    body      TEXT NOT NULL
);
CREATE INDEX batches_by_operation ON batches (operation);

CREATE TABLE events (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL, -- microseconds since 1970
    stack_id    TEXT NOT NULL,
    stack_name  TEXT NOT NULL,
    stack_path  TEXT NOT NULL,
    resource    TEXT NOT NULL,
    type        TEXT NOT NULL,
    physical_id TEXT NOT NULL,
    action      TEXT NOT NULL,
    state       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    data        TEXT NOT NULL
);
CREATE INDEX events_by_stack ON events (stack_id);
-- This one is in segments of 8,192 events, so that a commit writes to its newest pages only, however many
-- members there are and whatever their names. A query seeks in each segment.
CREATE INDEX events_by_resource ON events (id >> 13, stack_id, resource);
