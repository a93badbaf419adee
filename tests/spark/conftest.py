from pathlib import Path

import pytest

from pigjson import latin
from tests.support import imported


@pytest.fixture
def run_on_spark(spark, files):
    """Translates a script to PySpark, and runs it beside some files."""
    # The JVM keeps the working folder that it started in, and a plain job gives it relative paths.
    hadoop = spark._jvm.org.apache.hadoop.fs
    hadoop.FileSystem.get(spark._jsc.hadoopConfiguration()).setWorkingDirectory(hadoop.Path(str(Path.cwd())))

    def run(script, contents, **options):
        files({**contents, "job.pig": script})
        imported(latin.translate("job.pig", to="pyspark", **options))["main"](spark)

    return run
