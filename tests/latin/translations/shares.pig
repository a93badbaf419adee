scores = LOAD 'scores.tsv' AS (player:chararray, points:long);
guests = LOAD 'guests.tsv' AS (points:long, player:chararray, club:chararray);
everyone = UNION ONSCHEMA scores, guests;
whole = FOREACH (GROUP everyone ALL) GENERATE SUM(everyone.points) AS points;
shares = FOREACH everyone GENERATE player, club, 100.0 * points / whole.points AS share;
ranked = RANK shares BY share DESC DENSE;
STORE ranked INTO 'out/ranked';
