-- Java and a shell program, which the team has yet to rewrite.
REGISTER geo.jar;
DEFINE Country com.example.geo.Country('countries.db');
DEFINE anonymize `anonymize.sh`;

logins = LOAD 'logins.json' USING JsonLoader('user:chararray, ip:chararray, failed:boolean');
located = FOREACH logins GENERATE user, (chararray)Country(ip) AS country, (failed ? 1 : 0) AS failures;
safe = STREAM located THROUGH anonymize AS (user:chararray, country:chararray, failures:int);
STORE safe INTO 'out/logins';
