import js from '@eslint/js';

const parsesMarkup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'write'];

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: 'script' },
    rules: {
      // The files share one scope, which tsc checks.
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': ['error', ...parsesMarkup.map((property) => ({ property }))],
      'max-len': ['error', 120],
      'no-eval': 'error',
      'prefer-const': 'error',
      eqeqeq: ['error', 'smart'],
    },
  },
];
