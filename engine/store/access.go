package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Credential is a token, a sign-in link or a session, known by the hash of its secret.
type Credential struct {
	Hash                string `gorm:"primaryKey"`
	Kind                string
	Project, Name, Role string
	// Parent is the hash of the token that a session was opened with, if any.
	Parent string
	// Created and Expires are in seconds since 1970. Expires is 0 for never.
	Created, Expires int64
}

// AddCredential stores a credential and forgets those that have expired. If it takes the place of one,
// as a session does of its link, that one goes in the same step. Nothing is added if that one has
// already gone, or if a token's name is taken.
func (s *Store) AddCredential(ctx context.Context, c Credential, replaces string) (added bool, err error) {
	err = s.write.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		if err := tx.Delete(&Credential{}, "expires BETWEEN 1 AND ?", c.Created).Error; err != nil {
			return err
		}
		if replaces != "" {
			if used := tx.Delete(&Credential{}, "hash = ?", replaces); used.RowsAffected == 0 {
				return used.Error
			}
		}
		result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&c)
		added = result.RowsAffected == 1
		return result.Error
	})
	return added, err
}

// Credentials lists the credentials whose fields equal those set in like, by project and name.
func (s *Store) Credentials(ctx context.Context, like Credential) (found []Credential, err error) {
	err = s.read.WithContext(ctx).Where(&like).Order("project, name").Find(&found).Error
	return found, err
}

// DropCredential deletes a credential, and the sessions that were opened with it.
func (s *Store) DropCredential(ctx context.Context, hash string) error {
	return s.write.WithContext(ctx).Delete(&Credential{}, "? IN (hash, parent)", hash).Error
}
