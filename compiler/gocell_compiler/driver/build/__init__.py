"""Builds the imported packages that the cache lacks, in parallel.

Input: import paths. Output: the export data and the object of each package, in the cache.

A `PackageGraph` holds a `PackageNode` for each package in the transitive closure of the imports. A
`BuildScheduler` turns each unfinished node into a `FrontEndJob` and a `BackEndJob`, and runs them on a
`ProcessPool`. Jobs exchange their results through the cache, so only keys travel between processes.

Modules, in reading order
    graph        the import graph, and the order of package initialization
    jobs         the two jobs of a package, and their cache keys
    pool         the build processes
    scheduler    critical-path scheduling of the jobs
    progress     the progress reports of a build
    background   builds common packages at low priority
"""
