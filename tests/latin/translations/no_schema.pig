lines = LOAD 'access.log' USING PigStorage(' ');
errors = FILTER lines BY (int)$8 >= 500;
paths = FOREACH errors GENERATE (chararray)$6 AS path;
counts = FOREACH (GROUP paths BY path) GENERATE group, COUNT(paths);
DUMP counts;
