views = LOAD '/data/views.json' USING JsonLoader('user:chararray, page:chararray, seconds:double');
by_user = GROUP views BY user;
visits = FOREACH by_user GENERATE group AS user, views.page AS pages, AVG(views.seconds) AS seconds;
STORE visits INTO '/warehouse/visits';
