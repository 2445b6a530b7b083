package store

import (
	"embed"
	"fmt"
	"io/fs"

	"gorm.io/gorm"
)

// migrations holds a folder for each format version, "1" and up. Its files run in order of name,
// in one transaction. A released version's files never change.
//
//go:embed migrations
var migrations embed.FS

func (s *Store) migrate() error {
	versions, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	// Nothing is written, the journal mode included, until the version is known to be ours.
	version, err := formatVersion(s.write)
	if err != nil {
		return err
	}
	if version > len(versions) {
		return fmt.Errorf("the database has format %d and this hearth knows formats up to %d: use a newer hearth", version, len(versions))
	}
	if err := s.write.Exec("PRAGMA journal_mode=WAL").Error; err != nil {
		return err
	}
	if version == len(versions) {
		return nil
	}
	return s.write.Transaction(func(tx *gorm.DB) error {
		version, err := formatVersion(tx) // another process may have migrated meanwhile
		for ; err == nil && version < len(versions); version++ {
			err = upgrade(tx, version+1)
		}
		return err
	})
}

func formatVersion(db *gorm.DB) (version int, err error) {
	err = db.Raw("PRAGMA user_version").Scan(&version).Error
	return version, err
}

func upgrade(tx *gorm.DB, to int) error {
	files, err := fs.Glob(migrations, fmt.Sprintf("migrations/%d/*.sql", to))
	if err != nil {
		return err
	}
	for _, file := range files {
		script, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		if err := tx.Exec(string(script)).Error; err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return tx.Exec(fmt.Sprintf("PRAGMA user_version=%d", to)).Error
}
