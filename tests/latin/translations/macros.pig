-- The busiest pages and the busiest users of one day.
%default DAY '2024-05-01'
%default MOST 10

DEFINE busiest(rows, key, most) RETURNS top {
    counts = FOREACH (GROUP $rows BY $key) GENERATE group AS name, COUNT($rows) AS hits;
    ranked = ORDER counts BY hits DESC, name;
    $top = LIMIT ranked $most;
};

hits = LOAD 'hits/$DAY' USING PigStorage(',') AS (user:chararray, page:chararray, status:int);
good = FILTER hits BY status IN (200, 304) AND NOT page MATCHES '/static/.*';
pages = busiest(good, page, $MOST);
users = busiest(good, user, $MOST);
rmf $OUT/pages
STORE pages INTO '$OUT/pages' USING JsonStorage();
STORE users INTO '$OUT/users' USING JsonStorage();
