module github.com/assent/assent/bench

go 1.26.8

require github.com/dbos-inc/dbos-transact-golang v1.6.0
