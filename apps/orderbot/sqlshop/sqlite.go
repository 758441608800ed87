package sqlshop

import "github.com/assent/assent/apps/internal/sqlitefile"

// SQLite returns the shop in a file. The first use creates it, and its folder, for their owner only.
func SQLite(path string) *Shop {
	const nothing = `SELECT 1` // A transaction already excludes every other.
	return newShop(backend{
		name:  path,
		reads: sqlitefile.Open(path, connections),
		// Writers queue for one connection, in place of polling the file's lock.
		writes: sqlitefile.Open(path, 1),
		begin:  nothing, lockSchema: nothing, lockCommits: nothing,
	})
}
