-- Tokens, sign-in links and sessions. Only the SHA-256 of each secret is kept.
CREATE TABLE credentials (
    hash    TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    project TEXT NOT NULL,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    parent  TEXT NOT NULL,    -- the hash of the token that a session was opened with, or empty
    created INTEGER NOT NULL, -- seconds since 1970
    expires INTEGER NOT NULL  -- the same, or 0 for never
) WITHOUT ROWID;
CREATE UNIQUE INDEX tokens_by_name ON credentials (project, name) WHERE kind = 'token';
