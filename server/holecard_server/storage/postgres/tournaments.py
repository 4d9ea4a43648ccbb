"""The statements by which a PostgreSQL store keeps tournaments' entrants and results."""

from collections.abc import Iterator, Sequence

from holecard_server.storage import codec
from holecard_server.storage.interface import Step

# These join the statement of a commit, so they too are written only for the steps in `ours`, which
# passed the fence. New tables have no node until they are adopted by their tournament's.
WRITES = """
    , drawn AS (
        SELECT * FROM unnest($12::text[], $13::text[], $14::text[], $15::bytea[], $16::bytea[])
            AS d (tournament_id, id, code, entry, checkpoint)
        WHERE tournament_id IN (SELECT id FROM ours)
    ), made AS (
        INSERT INTO holecard.tables (id, code, key, step, entry)
        SELECT id, code, id, 0, entry FROM drawn ON CONFLICT DO NOTHING RETURNING id
    ), begun AS (
        INSERT INTO holecard.journal SELECT id, 0, '', checkpoint FROM drawn JOIN made USING (id)
    ), released AS (
        UPDATE holecard.entrants e SET still_in = false
        FROM unnest($17::text[], $18::text[]) AS r (tournament_id, player)
        WHERE (e.player, e.tournament_id) = (r.player, r.tournament_id)
            AND r.tournament_id IN (SELECT id FROM ours WHERE NOT last)
    ), disbanded AS (
        DELETE FROM holecard.entrants WHERE tournament_id IN (SELECT id FROM ours WHERE last)
    ), kept AS (
        INSERT INTO holecard.results (code, ended_at, listed, listing, body)
        SELECT code, ended_at, listed, listing, body
        FROM unnest(
            $19::text[], $20::text[], $21::float8[], $22::bool[], $23::bytea[], $24::bytea[]
        ) AS r (tournament_id, code, ended_at, listed, listing, body)
        WHERE tournament_id IN (SELECT id FROM ours)
        ON CONFLICT DO NOTHING RETURNING code, ended_at
    ), placed AS (
        INSERT INTO holecard.places SELECT player, ended_at, code, place
        FROM unnest($25::text[], $26::text[], $27::int[]) AS p (code, player, place)
        JOIN kept USING (code)
    )
"""

# The lock on the tournament's row fences a claim as it does a step.
CLAIM = """
    INSERT INTO holecard.entrants AS e
    SELECT player, t.id, true FROM unnest($3::text[]) AS player,
        (SELECT id FROM holecard.tables WHERE id = $1 AND epoch = $2 AND closed_at IS NULL
         FOR SHARE) AS t
    ON CONFLICT (player) DO UPDATE SET tournament_id = $1, still_in = true
    WHERE NOT e.still_in OR e.tournament_id = $1
    RETURNING player
"""
CLAIMED = "SELECT player FROM holecard.entrants WHERE tournament_id = $1 AND still_in"
LISTED_RESULTS = """
    SELECT listing, NULL FROM holecard.results
    WHERE listed ORDER BY ended_at DESC OFFSET $1 LIMIT $2
"""
OWN_RESULTS = """
    SELECT listing, place FROM holecard.places p JOIN holecard.results USING (code)
    WHERE player = $3 ORDER BY p.ended_at DESC OFFSET $1 LIMIT $2
"""
FORGET_RESULTS = """
    DELETE FROM holecard.results
    WHERE ended_at <= $1 OR id <= (SELECT max(id) FROM holecard.results) - $2
"""


def columns(steps: Sequence[Step]) -> Iterator[tuple[object, ...]]:
    """The arguments of `WRITES`."""
    writes = [(step.table_id, step.tournament) for step in steps if step.tournament]
    drawn = [
        (id_, entry.id, entry.listing.code, codec.save_entry(entry), checkpoint)
        for id_, write in writes
        for entry, checkpoint in write.tables
    ]
    released = [(id_, player) for id_, write in writes for player in write.released]
    ended = [(id_, write.results) for id_, write in writes if write.results]
    kept = [(id_, *results[:-1]) for id_, results in ended]
    placed = [(results.code, *place) for _, results in ended for place in results.places.items()]
    for rows, width in ((drawn, 5), (released, 2), (kept, 6), (placed, 3)):
        yield from zip(*rows, strict=True) if rows else [()] * width
