"""The statements by which a PostgreSQL store keeps the hand log. A sheet is one step's rounds."""

from collections.abc import Sequence

from holecard_server.storage.interface import Step, seal_sheet

FORGET_AT_ONCE = 2000

# This is added to the statement that saves steps, and numbers its parameters after that one's.
# `t.step < ours.step` is false on a retry, so nothing is written twice.
WRITES = """
    , new_sheets AS MATERIALIZED (
        SELECT nextval('holecard.sheet_ids') AS sheet, s.*
        FROM unnest(${}::text[], ${}::float8[], ${}::bytea[]) AS s (id, at, body)
        JOIN ours USING (id) JOIN holecard.tables t USING (id) WHERE t.step < ours.step
    ), filed AS (
        INSERT INTO holecard.sheets SELECT sheet, at, body FROM new_sheets
    ), indexed AS (
        INSERT INTO holecard.sheet_keys SELECT key, sheet, at
        FROM new_sheets JOIN unnest(${}::text[], ${}::text[]) AS k (id, key) USING (id)
    )
"""
# With `key = wanted`, the planner expects few rows, and reads and sorts all of a busy player's.
FIND = """
    SELECT id, body FROM holecard.sheets WHERE id = ANY(ARRAY(
        SELECT DISTINCT sheet FROM unnest($1::text[]) AS wanted, LATERAL (
            SELECT sheet FROM holecard.sheet_keys
            WHERE (key, sheet) > (wanted, $3) AND key <= wanted AND at >= $2
            ORDER BY key, sheet LIMIT $4
        ) AS found ORDER BY sheet LIMIT $4
    )) ORDER BY id
"""
FORGET = f"""
    WITH old AS (
        SELECT ARRAY(
            SELECT id FROM holecard.sheets WHERE at <= $1 ORDER BY at LIMIT {FORGET_AT_ONCE}
        ) || ARRAY(
            SELECT id FROM holecard.sheets WHERE id <= (SELECT max(id) FROM holecard.sheets) - $2
            ORDER BY id LIMIT {FORGET_AT_ONCE}
        ) AS ids
    ), keys AS (DELETE FROM holecard.sheet_keys WHERE sheet = ANY((TABLE old)::int8[]))
    DELETE FROM holecard.sheets WHERE id = ANY((TABLE old)::int8[]) RETURNING 1
"""
COUNT_ON = "SELECT setval('holecard.sheet_ids', max(id)) FROM holecard.sheets"


def columns(steps: Sequence[Step]) -> list[object]:
    """The parameters of `WRITES`, for steps that all have rounds."""
    sheets = [(step.table_id, step.rounds[-1][0], seal_sheet(step.rounds)) for step in steps]
    index = {(step.table_id, key) for step in steps for _, keys, _ in step.rounds for key in keys}
    return [*zip(*sheets, strict=True), *zip(*index, strict=True)]
